import type Modeler from 'bpmn-js/lib/Modeler.js';
import type { ModdleElement } from 'bpmn-js/lib/model/Types.js';
import {
  BpmnError,
  Diagram,
  type Outcome,
  type Marker,
  type OpenOptions,
  type Operation,
  type Problem,
} from 'bpmn-wasm';
import type CommandStack from 'diagram-js/lib/command/CommandStack.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type { default as EventBus, Event } from 'diagram-js/lib/core/EventBus.js';
import type { Injector } from 'didi';
import type { Mirror } from './Mirror.js';
import type { Navigation } from './Navigation.js';
import type { Moddle } from './objects.js';
import { plan } from './plan.js';
import { capture, imported, parsed } from './scene.js';
import { firstShowable, passedOver } from './showable.js';
import { carried, type Versions } from './Versions.js';
import { ensureAllowed } from './veto.js';

interface ModdleArgument {
  fromXML(
    xml: string,
    root: string,
  ): Promise<{ rootElement: ModdleElement; elementsById: Record<string, ModdleElement> }>;
  ids: { claim(id: string, element: ModdleElement): void };
}

/** This module's settings, passed to the modeler's constructor as the option `assist`. */
export interface AssistConfig {
  /** The HTML element that shows the properties of agentic elements. Without one, they float over the canvas. */
  properties?: HTMLElement;
  /** How diagrams are read, edited and checked: the engine, a policy or a `bpmn.toml`, and custom rules and extensions. */
  options?: OpenOptions;
}

/** The payload of the event `assist.checked`, which fires once the diagram has been checked after a change. */
export interface CheckedEvent {
  problems: Problem[];
  markers: Marker[];
  /** The file that was checked. */
  bytes: Uint8Array;
}

/** The payload of the event `assist.edited`, which fires once the canvas shows an edit. */
export interface EditedEvent {
  outcome: Outcome;
}

/** The wait before a check, so that a burst of changes is checked once. */
const PAUSE_MS = 150;

/** The modeler's service `assist`. It edits the file through bpmn-wasm, and updates the canvas as one undo step. */
export class Assist {
  static $inject = ['injector', 'bpmnjs', 'eventBus', 'commandStack', 'canvas', 'elementRegistry', 'moddle'];

  private readonly versions: Versions;
  private readonly mirror: Mirror;
  private readonly navigation: Navigation;

  #options: OpenOptions;
  #queue: Promise<unknown> = Promise.resolve();
  #timer: ReturnType<typeof setTimeout> | undefined;

  /* eslint-disable @typescript-eslint/no-unused-vars */
  /** Subclasses pass these arguments on, so they stay as they are, and all else comes from the injector. */
  constructor(
    private readonly injector: Injector,
    private readonly modeler: Modeler & object,
    private readonly eventBus: EventBus,
    _commandStack: CommandStack,
    private readonly canvas: Canvas,
    _registry: ElementRegistry,
    _moddle: ModdleArgument,
  ) {
    this.versions = injector.get<Versions>('assistVersions');
    this.mirror = injector.get<Mirror>('assistMirror');
    this.navigation = injector.get<Navigation>('assistNavigation');
    this.#options = injector.get<AssistConfig | undefined>('config.assist')?.options ?? {};
    eventBus.on('assist.changed', () => this.#checkSoon());
    eventBus.on(['diagram.clear', 'diagram.destroy'], -1, () => clearTimeout(this.#timer));
  }

  /* eslint-enable @typescript-eslint/no-unused-vars */

  /** Replaces the options for all later calls and checks, and checks the diagram again. It throws if they are faulty. */
  configure(options: OpenOptions): void {
    Diagram.fromOutline([], options).free();
    this.#options = options;
    if (this.modeler.getDefinitions()) this.#checkSoon();
  }

  /**
   * Opens a file in any encoding, and draws it if it has no drawing. Returns what the canvas does not show, which stays in
   * the file. If it can show nothing, the promise rejects, and the earlier diagram and its undo history stay.
   */
  open(source: Uint8Array | ArrayBuffer | string, options?: OpenOptions): Promise<{ warnings: string[] }> {
    return this.#inTurn(async () => {
      const diagram = Diagram.open(source, { ...this.#options, ...options });
      let earlier: Diagram | undefined;
      try {
        const notes = diagram.hasDrawing() ? [] : diagram.layout().report.notes;
        const showable = await firstShowable(await parsed(diagram.canvasXml(), this.injector), this.injector);
        // Before the first file there is nothing to go back to.
        earlier = await this.#current().catch(() => undefined);
        const [shown, viewbox] = [this.navigation.top()?.id, this.canvas.viewbox()];
        const warnings = await this.#import(diagram, showable.diagram.id).catch(async (error) => {
          // Only a renderer or a listener can fail by now.
          if (earlier) await this.#import(earlier, shown).then(() => this.canvas.viewbox(viewbox));
          throw error;
        });
        const missing = passedOver(showable.diagram, this.injector.get('elementRegistry'), warnings);
        return { warnings: [...notes, ...missing, ...warnings, ...showable.warnings] };
      } finally {
        diagram.free();
        earlier?.free();
      }
    });
  }

  /** Returns a copy of the diagram, once the edits under way are done. All that no edit touched has the file's own bytes. */
  async diagram(options?: OpenOptions): Promise<Diagram> {
    await this.#queue;
    return this.#current(options);
  }

  /** Applies a batch of operations. If it is refused, the promise rejects with a `BpmnError`, and nothing has changed. */
  apply(operations: Operation[], options?: OpenOptions): Promise<Outcome> {
    return this.edit((diagram) => diagram.apply(operations), options);
  }

  /** Makes one edit of a `Diagram`, such as `layout`, `fix` or `accept`, and shows its result on the canvas. */
  edit(edit: (diagram: Diagram) => Outcome, options?: OpenOptions): Promise<Outcome> {
    return this.#inTurn(async () => {
      this.injector.get<{ complete(): void }>('directEditing', false)?.complete();
      const diagram = await this.#current(options);
      try {
        const changes = this.versions.changes;
        const outcome = edit(diagram);
        if (outcome.report.differences.length > 0) await this.#show(diagram, outcome, changes);
        return outcome;
      } finally {
        diagram.free();
      }
    });
  }

  /** Returns the id of the `BPMNDiagram` on the canvas, or if it has none, that of what it shows. */
  shownDiagram(): string | undefined {
    return this.navigation.shown();
  }

  /** Shows the diagram that has or shows this id. The undo history stays, and gains a step unless it is empty. */
  show(diagramId: string): Promise<void> {
    return this.#inTurn(() => this.navigation.show(diagramId));
  }

  /** Goes to the diagram or the sub-process that shows an element, and selects it. Resolves to whether any shows it. */
  reveal(elementId: string): Promise<boolean> {
    return this.#inTurn(() => this.navigation.reveal(elementId));
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => undefined);
    return done;
  }

  async #current(options?: OpenOptions): Promise<Diagram> {
    for (;;) {
      const changes = this.versions.changes;
      const file = await this.versions.current();
      if (changes === this.versions.changes) return Diagram.open(file, { ...this.#options, ...options });
    }
  }

  async #import(diagram: Diagram, shown?: string): Promise<string[]> {
    this.versions.next = () => diagram.bytes();
    try {
      const { warnings } = await this.modeler.importXML(diagram.canvasXml(), shown);
      return warnings.map((warning: string | Error) => (typeof warning === 'string' ? warning : warning.message));
    } finally {
      this.versions.next = undefined;
    }
  }

  async #show(diagram: Diagram, outcome: Outcome, changes: number): Promise<void> {
    const moddle = this.injector.get<Moddle>('moddle');
    const [definitions, top] = [await parsed(diagram.canvasXml(), this.injector), this.navigation.top()];
    const all: ModdleElement[] = definitions.diagrams ?? [];
    const same = all.find(({ id, plane }) =>
      top?.id ? id === top.id : plane?.bpmnElement?.id === top?.plane.bpmnElement?.id,
    );
    const fresh = { definitions, scene: await imported(definitions, same, this.injector) };
    const { xml: meant } = await moddle.toXML(definitions);
    if (changes !== this.versions.changes)
      throw new BpmnError('stale', 'the diagram was changed by hand meanwhile; try again');

    const planned = plan({ definitions: this.modeler.getDefinitions(), scene: capture(this.canvas) }, fresh, outcome);
    ensureAllowed(planned, this.injector);
    // What the host's behaviours added goes into the file too. It is noted before the redraw, which writes label bounds.
    const file = diagram.bytes();
    const note = ({ command }: Event & { command?: string }): void => {
      if (command !== 'assist.edit') return;
      const made = moddle.toXML(this.modeler.getDefinitions());
      this.versions.next = async () => carried(file, meant, (await made).xml);
    };
    this.eventBus.on('commandStack.postExecuted', -1, note);
    try {
      this.mirror.apply(planned);
    } finally {
      this.eventBus.off('commandStack.postExecuted', note);
    }
    this.eventBus.fire('assist.edited', { outcome } satisfies EditedEvent);
  }

  #checkSoon(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => this.#check().catch((error) => this.eventBus.fire('assist.error', { error })),
      PAUSE_MS,
    );
  }

  async #check(): Promise<void> {
    const diagram = await this.diagram();
    try {
      const checked: CheckedEvent = { problems: diagram.check(), markers: diagram.markers(), bytes: diagram.bytes() };
      this.eventBus.fire('assist.checked', checked);
    } finally {
      diagram.free();
    }
  }
}
