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
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type { Injector } from 'didi';
import { capture, imported, type Scene, show } from './scene.js';

/** This module's settings, passed to the modeler's constructor as the option `assist`. */
export interface AssistConfig {
  /** The HTML element that shows the properties of agentic elements. Without one, they float over the canvas. */
  properties?: HTMLElement;
}

/** The payload of the event `assist.checked`, which fires once the diagram has been checked after a change. */
export interface CheckedEvent {
  problems: Problem[];
  markers: Marker[];
  /** The file that was checked. */
  bytes: Uint8Array;
}

interface State {
  scene: Scene;
  definitions: ModdleElement;
}

interface Mirroring {
  before: State;
  after: State;
  touched: Set<string>;
}

interface Moddle {
  fromXML(
    xml: string,
    root: string,
  ): Promise<{ rootElement: ModdleElement; elementsById: Record<string, ModdleElement> }>;
  ids: { claim(id: string, element: ModdleElement): void };
}

/** The wait before a check, so that a burst of changes is checked once. */
const PAUSE_MS = 150;

/** The modeler's service `assist`. It edits the file through bpmn-wasm, and updates the canvas as one undo step. */
export class Assist {
  static $inject = ['injector', 'bpmnjs', 'eventBus', 'commandStack', 'canvas', 'elementRegistry', 'moddle'];

  /** For each depth of the undo stack, the file as it then is. After a manual edit only bpmn-js can write it. */
  #files: (Uint8Array | string | undefined)[] = [];
  #depth = 0;
  /** Counts all changes of the canvas, to notice one that comes while an edit is prepared. */
  #changes = 0;
  #queue: Promise<unknown> = Promise.resolve();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly injector: Injector,
    private readonly modeler: Modeler & { _setDefinitions(definitions: ModdleElement): void },
    private readonly eventBus: EventBus,
    private readonly commandStack: CommandStack,
    private readonly canvas: Canvas,
    registry: ElementRegistry,
    private readonly moddle: Moddle,
  ) {
    const enter = ({ scene, definitions }: State, touched: Set<string>) => {
      modeler._setDefinitions(definitions);
      return show(scene, touched, canvas, registry);
    };
    commandStack.register('assist.mirror', {
      execute: ({ after, touched }: Mirroring) => enter(after, touched),
      revert: ({ before, touched }: Mirroring) => enter(before, touched),
    } as never);

    let source: string | undefined;
    // Last, since other listeners may replace the text.
    eventBus.on('import.parse.start', 0, ({ xml }: { xml: string }) => void (source = xml));
    eventBus.on('import.done', ({ error }: { error?: Error }) => {
      if (!error) this.#changed(0, [source]);
    });
    eventBus.on('commandStack.changed', 2000, ({ trigger }: { trigger: string }) => {
      const depth = this.#depth + (trigger === 'undo' ? -1 : 1);
      if (trigger === 'clear') this.#changed(0, [this.#files[this.#depth]]);
      else this.#changed(depth, trigger === 'execute' ? this.#files.slice(0, depth) : this.#files);
    });
    // `modeler.open` shows another diagram of the same file, and empties the undo stack without telling.
    eventBus.on('diagram.clear', () => this.#changed(0, [this.#files[this.#depth]]));
    eventBus.on('diagram.destroy', () => clearTimeout(this.#timer));
  }

  /**
   * Opens a file in any encoding, and draws it if it has no drawing. Returns what bpmn-js could not show.
   * If that fails, the canvas shows the earlier file again.
   */
  async open(source: Uint8Array | ArrayBuffer | string, options?: OpenOptions): Promise<{ warnings: string[] }> {
    const diagram = Diagram.open(source, options);
    let earlier: Diagram | undefined;
    try {
      if (!diagram.hasDrawing()) diagram.layout();
      // Before the first file there is nothing to go back to.
      earlier = await this.diagram().catch(() => undefined);
      const [shown, viewbox] = [this.#shown(), this.canvas.viewbox()];
      return await this.#import(diagram).catch(async (error) => {
        if (earlier) await this.#import(earlier, shown).then(() => this.canvas.viewbox(viewbox));
        throw error;
      });
    } finally {
      diagram.free();
      earlier?.free();
    }
  }

  /** The id of the `BPMNDiagram` on the canvas. */
  #shown(): string | undefined {
    return this.canvas.getRootElements()[0]?.di?.$parent?.id;
  }

  async #import(diagram: Diagram, shown?: string): Promise<{ warnings: string[] }> {
    const { warnings } = await this.modeler.importXML(diagram.xml(), shown);
    this.#files[0] = diagram.bytes();
    return {
      warnings: warnings.map((warning: string | Error) => (typeof warning === 'string' ? warning : warning.message)),
    };
  }

  /** Returns a copy of the current diagram. Until the user edits by hand, untouched elements keep their bytes. */
  async diagram(options?: OpenOptions): Promise<Diagram> {
    for (;;) {
      const changes = this.#changes;
      const file = this.#files[this.#depth] ?? (await this.modeler.saveXML({ format: true })).xml;
      if (changes === this.#changes) return Diagram.open((this.#files[this.#depth] = file ?? ''), options);
    }
  }

  /** Applies a batch of operations. If it is refused, the promise rejects with a `BpmnError`, and nothing has changed. */
  apply(operations: Operation[], options?: OpenOptions): Promise<Outcome> {
    return this.edit((diagram) => diagram.apply(operations), options);
  }

  /** Makes one edit of a `Diagram`, such as `layout`, `fix` or `accept`, and shows its result on the canvas. */
  edit(edit: (diagram: Diagram) => Outcome, options?: OpenOptions): Promise<Outcome> {
    const done = this.#queue.then(async () => {
      this.injector.get<{ complete(): void }>('directEditing', false)?.complete();
      const diagram = await this.diagram(options);
      try {
        return await this.#mirror(diagram, edit);
      } finally {
        diagram.free();
      }
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }

  async #mirror(diagram: Diagram, edit: (diagram: Diagram) => Outcome): Promise<Outcome> {
    const changes = this.#changes;
    const result = edit(diagram);
    if (result.report.differences.length === 0) return result;
    const { rootElement: definitions, elementsById } = await this.moddle.fromXML(diagram.xml(), 'bpmn:Definitions');
    const shown = this.#shown();
    const scene = await imported(
      definitions,
      definitions.diagrams?.find(({ id }: ModdleElement) => id === shown),
      this.injector,
    );
    if (changes !== this.#changes) throw new BpmnError('stale', 'the diagram was changed by hand meanwhile; try again');

    Object.entries(elementsById).forEach(([id, element]) => this.moddle.ids.claim(id, element));
    const before = { scene: capture(this.canvas), definitions: this.modeler.getDefinitions() };
    const mirroring: Mirroring = { before, after: { scene, definitions }, touched: new Set(result.changes.changed) };
    this.commandStack.execute('assist.mirror', mirroring);
    this.#files[this.#depth] = diagram.bytes();
    return result;
  }

  #changed(depth: number, files: (Uint8Array | string | undefined)[]): void {
    [this.#depth, this.#files] = [depth, files];
    this.#changes += 1;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => this.#check().catch((error) => this.eventBus.fire('assist.error', { error })),
      PAUSE_MS,
    );
  }

  async #check(): Promise<void> {
    const diagram = await this.diagram();
    const checked: CheckedEvent = { problems: diagram.check(), markers: diagram.markers(), bytes: diagram.bytes() };
    diagram.free();
    this.eventBus.fire('assist.checked', checked);
  }
}
