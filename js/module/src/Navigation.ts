import type Modeler from 'bpmn-js/lib/Modeler.js';
import type { ModdleElement } from 'bpmn-js/lib/model/Types.js';
import { is } from 'bpmn-js/lib/util/ModelUtil.js';
import { BpmnError } from 'bpmn-wasm';
import type CommandStack from 'diagram-js/lib/command/CommandStack.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type Selection from 'diagram-js/lib/features/selection/Selection.js';
import type { Root } from 'diagram-js/lib/model/Types.js';
import type { Injector } from 'didi';
import type { Mirror } from './Mirror.js';
import { bound, capture, imported } from './scene.js';
import type { Versions } from './Versions.js';

/** Goes between the diagrams of a file without losing the undo history, which `modeler.open` would. */
export class Navigation {
  static $inject = [
    'injector',
    'bpmnjs',
    'canvas',
    'elementRegistry',
    'commandStack',
    'assistMirror',
    'assistVersions',
  ];

  constructor(
    private readonly injector: Injector,
    private readonly modeler: Modeler,
    private readonly canvas: Canvas,
    private readonly registry: ElementRegistry,
    private readonly commandStack: CommandStack,
    private readonly mirror: Mirror,
    private readonly versions: Versions,
  ) {}

  /** The `BPMNDiagram` on the canvas, or the one from which the user has drilled down. */
  top(): ModdleElement | undefined {
    const roots = [this.canvas.getRootElement(), ...this.canvas.getRootElements()];
    return (roots.find((root) => root.di && !is(root, 'bpmn:SubProcess')) ?? roots[0])?.di?.$parent;
  }

  shown(): string | undefined {
    const { di } = this.canvas.getRootElement();
    return di?.$parent?.id ?? di?.bpmnElement?.id;
  }

  async show(id: string): Promise<void> {
    const diagrams = this.#diagrams();
    const diagram = diagrams.find((it) => it.id === id) ?? diagrams.find(({ plane }) => plane.bpmnElement?.id === id);
    if (!diagram) throw new BpmnError('refused', `no diagram has or shows the id \`${id}\``);
    await this.#enter(diagram);
  }

  async reveal(id: string): Promise<boolean> {
    const shows = ({ bpmnElement }: ModdleElement): boolean =>
      [bpmnElement?.id, bpmnElement?.processRef?.id].includes(id);
    const find = () => this.registry.find((it) => !it.labelTarget && Boolean(it.parent) && shows(it.di));
    const diagram = this.#diagrams().find(({ plane }) => shows(plane) || plane.planeElement?.some(shows));
    if (!find() && diagram) await this.#enter(diagram);
    const element = find();
    if (!element) return Boolean(diagram && shows(diagram.plane));
    // This also drills down to it.
    this.canvas.scrollToElement(element);
    this.injector.get<Selection>('selection', false)?.select(element);
    return true;
  }

  #diagrams(): ModdleElement[] {
    return (this.modeler.getDefinitions()?.diagrams ?? []).filter(({ plane }: ModdleElement) => plane);
  }

  async #enter(diagram: ModdleElement): Promise<void> {
    const rootOf = () => this.canvas.getRootElements().find(({ di }) => di === diagram.plane);
    if (!rootOf()) {
      // This throws if bpmn-js cannot show the diagram.
      const scene = await imported(this.modeler.getDefinitions(), diagram, this.injector);
      if (this.commandStack.canUndo() || this.commandStack.canRedo()) {
        const file = this.versions.current();
        this.versions.next = () => file;
        this.mirror.switchTo(bound(scene, capture(this.canvas), (object) => object));
      } else {
        await this.modeler.open(diagram);
      }
    }
    if (rootOf() !== this.canvas.getRootElement()) this.canvas.setRootElement(rootOf() as Root);
  }
}
