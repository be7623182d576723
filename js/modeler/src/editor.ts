import Modeler from 'bpmn-js/lib/Modeler.js';
import assistModule, { agenticModdle, type Assist, type CheckedEvent, type Runs, runsModule } from 'bpmn-js-assist';
import { Diagram } from 'bpmn-wasm';
import type CommandStack from 'diagram-js/lib/command/CommandStack.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import { byId, element } from './dom.js';
import { type EnginePanel, panelFor } from './engines.js';
import keyboardModule from './keyboard/index.js';
import { View } from './view.js';

/**
 * A bpmn-js modeler for one file. Each file gets its own, since the modules depend on the file's engine, and since a
 * file that fails to open then costs the earlier one nothing.
 */
export class Editor {
  readonly modeler: Modeler;
  readonly assist: Assist;
  readonly runs: Runs;
  readonly commandStack: CommandStack;
  readonly view: View;
  /** What bpmn-js could not show of the file. */
  warnings: string[] = [];

  readonly #drawing = element('div', '', 'drawing opening');
  readonly #agenticForm = element('div', '');
  readonly #panel: EnginePanel | undefined;
  readonly #resizes = new ResizeObserver(() => this.modeler.get<Canvas>('canvas').resized());
  #checked: CheckedEvent | undefined;

  /** Opens a file out of sight, on the `BPMNDiagram` with the id `shown` if it has that. */
  static async open(file: Uint8Array | string, shown?: string): Promise<Editor> {
    const diagram = Diagram.open(file);
    const editor = new Editor(panelFor(diagram.engine()));
    diagram.free();
    try {
      editor.warnings = (await editor.assist.open(file)).warnings;
      // The first diagram is better than none.
      if (shown) await editor.assist.show(shown).catch(() => undefined);
    } catch (error) {
      editor.destroy();
      throw error;
    }
    return editor;
  }

  private constructor(panel: EnginePanel | undefined) {
    this.#panel = panel;
    byId('canvas').append(this.#drawing);
    this.modeler = new Modeler({
      container: this.#drawing,
      additionalModules: [...(panel?.modules ?? []), assistModule, runsModule, keyboardModule],
      moddleExtensions: { ...panel?.moddleExtensions, agentic: agenticModdle },
      assist: { properties: this.#agenticForm },
      propertiesPanel: { tooltip: panel?.tooltip, feelPopupContainer: byId('engine-panel') },
    });
    this.assist = this.modeler.get<Assist>('assist');
    this.runs = this.modeler.get<Runs>('assistRuns');
    this.commandStack = this.modeler.get<CommandStack>('commandStack');
    this.view = new View(this.modeler);
    this.modeler.on('assist.checked', (event: CheckedEvent) => void (this.#checked = event));
  }

  /** Puts the editor on the page. `onChecked` hears of each check, also of one that was made out of sight. */
  present(onChecked: (event: CheckedEvent) => void): void {
    this.#drawing.classList.remove('opening');
    byId('properties').replaceChildren(this.#agenticForm);
    const [pane, toggle] = [byId('engine-panel'), byId('toggle-engine-panel')];
    pane.hidden = toggle.hidden = !this.#panel;
    if (this.#panel) {
      pane.ariaLabel = toggle.textContent = `${this.#panel.name} properties`;
      this.modeler.get<{ attachTo(parent: HTMLElement): void }>('propertiesPanel').attachTo(pane);
    }
    this.#resizes.observe(this.#drawing);
    this.view.fit();
    this.modeler.on('assist.checked', onChecked);
    if (this.#checked) onChecked(this.#checked);
  }

  destroy(): void {
    this.#resizes.disconnect();
    this.modeler.destroy();
    this.#drawing.remove();
    this.#agenticForm.remove();
  }

  isEmpty(): boolean {
    return !this.modeler.get<Canvas>('canvas').getRootElement().children?.length;
  }

  /** Takes what is being typed in a label or a property into the diagram. */
  commitTyping(): void {
    this.modeler.get<{ complete(): void }>('directEditing').complete();
    const field = document.activeElement;
    if (!(field instanceof HTMLElement) || !field.closest('#properties, #engine-panel')) return;
    // A field commits when it loses the focus.
    field.blur();
    field.focus();
  }

  /** Lays out the diagram on the canvas, and leaves the file's others alone. */
  async tidy(): Promise<void> {
    await this.assist.edit((diagram) => diagram.layout({ diagram: this.assist.shownDiagram() }));
    this.view.fit();
  }
}
