import BpmnDiOrdering from 'bpmn-js/lib/features/di-ordering/BpmnDiOrdering.js';
import type Modeler from 'bpmn-js/lib/Modeler.js';
import type { ModdleElement } from 'bpmn-js/lib/model/Types.js';
import { BpmnError, Diagram } from 'bpmn-wasm';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type { Injector } from 'didi';
import { allIn, type Moddle } from './objects.js';
import { standalone } from './standalone.js';

export type File = Uint8Array | string;

/** The file at one depth of the undo stack, with what the canvas then held. */
interface Version {
  file: Promise<File>;
  written: Promise<string>;
  ids: Map<ModdleElement, string>;
}

const [FIRST, LAST] = [1e6, -1e6];

/** The host's limits are for the files that it opens, and edits may have taken one past them. */
const UNLIMITED = { maxBytes: 2 ** 31, maxDepth: 2 ** 31 };

/** Follows the undo stack, and keeps the file's own bytes for each of its steps. */
export class Versions {
  static $inject = ['injector', 'bpmnjs', 'eventBus', 'moddle', 'elementRegistry'];

  /** Counts all changes of the canvas, to notice one that comes while an edit is prepared. */
  changes = 0;
  /** The file that the next import or command is known to result in. */
  next: (() => File | Promise<File>) | undefined;
  /** After an edit by hand, a version is worked out only when it is asked for. */
  #versions: (Version | undefined)[] = [];
  #depth = 0;
  #definitions: ModdleElement | undefined;
  readonly #ordering: EventBus;

  constructor(
    injector: Injector,
    private readonly modeler: Modeler,
    private readonly eventBus: EventBus,
    private readonly moddle: Moddle,
    private readonly registry: ElementRegistry,
  ) {
    this.#ordering = standalone(injector, BpmnDiOrdering);
    let [source, kept]: [string?, Promise<File>?] = [];
    // Last, since other listeners may replace the text.
    eventBus.on('import.parse.start', LAST, ({ xml }: { xml: string }) => void (source = xml));
    // `modeler.open` shows another diagram of the same file, and empties the undo stack without telling.
    eventBus.on('diagram.clear', FIRST, () => {
      kept = this.#definitions && this.#definitions === modeler.getDefinitions() ? this.current() : undefined;
      this.#definitions = undefined;
    });
    eventBus.on('import.render.complete', LAST, () => {
      this.#definitions = modeler.getDefinitions();
      this.#restart(kept ?? this.next?.() ?? source ?? this.#write());
    });
    // What other listeners did to the definitions on import is no edit.
    eventBus.on('import.done', LAST, () => {
      source = undefined;
      if (this.#definitions && this.#versions.length === 1 && this.#depth === 0) this.#restart(this.current());
    });
    eventBus.on('commandStack.changed', FIRST, ({ trigger }: { trigger: string }) => this.#follow(trigger));
  }

  /** Returns the file as it is now, with all edits by hand carried into it. */
  current(): Promise<File> {
    const base = this.#versions.slice(0, this.#depth + 1).findLast(Boolean);
    if (!base || !this.#definitions) return Promise.reject(new BpmnError('malformed', 'no diagram is open'));
    if (base === this.#versions[this.#depth]) return base.file;
    const renamed = [...base.ids].filter(([object, id]) => object.id && object.id !== id);
    const ids = Object.fromEntries(renamed.map(([object, id]) => [id, object.id]));
    return this.#record(async (written) => carried(await base.file, await base.written, await written, ids));
  }

  #follow(trigger: string): void {
    if (!this.#definitions) return;
    if (trigger === 'clear') return this.#restart(this.current());
    this.#depth += trigger === 'undo' ? -1 : 1;
    if (trigger === 'execute') this.#versions = this.#versions.slice(0, this.#depth);
    // An undo in bpmn-js leaves traces, such as another order, which the next edit by hand must not be blamed for.
    const file = trigger === 'execute' ? this.next?.() : this.#versions[this.#depth]?.file;
    this.next = undefined;
    if (file) void this.#record(() => file);
    this.#changed();
  }

  #restart(file: File | Promise<File>): void {
    [this.#versions, this.#depth] = [[], 0];
    void this.#record(() => file);
    this.#changed();
  }

  #record(fileOf: (written: Promise<string>) => File | Promise<File>): Promise<File> {
    const written = this.#write();
    const named = allIn(this.#definitions).filter(({ id, $type }) => id && $type.startsWith('bpmn:'));
    const version = { written, file: Promise.resolve(fileOf(written)), ids: new Map(named.map((it) => [it, it.id])) };
    this.#versions[this.#depth] = version;
    // A later edit may mend the cause, and is then carried into the version before this one.
    Promise.all([written, version.file]).catch(() => {
      this.#versions = this.#versions.map((it, depth) => (it === version && depth > 0 ? undefined : it));
    });
    return version.file;
  }

  /** Unlike `saveXML`, this writes at once, and sets off none of the host's listeners, which may move or stamp things. */
  async #write(): Promise<string> {
    this.#ordering.fire('saveXML.start');
    // bpmn-js notes a label's fitted bounds whenever it redraws it. Writing all of them keeps that from looking like an edit.
    const labels = this.registry.filter(({ labelTarget, di }) => Boolean(labelTarget && di));
    const own = labels.map(({ di }) => ({ di, label: di.label, bounds: di.label?.bounds }));
    for (const { di, x, y, width, height } of labels) {
      di.label ??= this.moddle.create('bpmndi:BPMNLabel');
      di.label.bounds = this.moddle.create('dc:Bounds', { x, y, width, height });
    }
    const written = this.moddle.toXML(this.modeler.getDefinitions());
    for (const { di, label, bounds } of own) {
      di.set('label', label);
      label?.set('bounds', bounds);
    }
    return (await written).xml;
  }

  #changed(): void {
    this.changes += 1;
    this.eventBus.fire('assist.changed');
  }
}

/** Returns a file with the changes that a canvas made between two of its writings. */
export function carried(file: File, before: string, after: string, renamed?: Record<string, string>): File {
  if (before === after) return file;
  const diagram = Diagram.open(file, UNLIMITED);
  try {
    diagram.carry(before, after, renamed);
    return diagram.bytes();
  } finally {
    diagram.free();
  }
}
