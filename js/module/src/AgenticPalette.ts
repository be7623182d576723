import type BpmnFactory from 'bpmn-js/lib/features/modeling/BpmnFactory.js';
import type ElementFactory from 'bpmn-js/lib/features/modeling/ElementFactory.js';
import { is } from 'bpmn-js/lib/util/ModelUtil.js';
import { BpmnError, Diagram, type Profile } from 'bpmn-wasm';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type Create from 'diagram-js/lib/features/create/Create.js';
import type Palette from 'diagram-js/lib/features/palette/Palette.js';
import type { PaletteEntries } from 'diagram-js/lib/features/palette/PaletteProvider.js';
import type Selection from 'diagram-js/lib/features/selection/Selection.js';
import type { ElementLike } from 'diagram-js/lib/model/Types.js';
import type { Assist } from './Assist.js';

/** What the user can drop on the canvas. Its properties then say the rest. */
const SHAPES = [
  {
    id: 'task',
    title: 'Agentic task',
    type: 'Task',
    attributes: { reflectionMode: 'self' },
    profile: { reflection: 'self' },
  },
  {
    id: 'split',
    title: 'Diverging agentic gateway',
    type: 'ParallelGateway',
    attributes: { gatewayRole: 'diverging', collaborationMode: 'voting' },
    profile: {},
  },
  {
    id: 'merge',
    title: 'Merging agentic gateway',
    type: 'ParallelGateway',
    attributes: { gatewayRole: 'merging', mergingStrategy: 'majority' },
    profile: { merges: true },
  },
] as const;

/** The room that the palette takes at the left of the canvas, and that is kept free above and below. */
const [PALETTE, MARGIN] = [150, 30];

export class AgenticPalette {
  static $inject = [
    'palette',
    'create',
    'elementFactory',
    'bpmnFactory',
    'assist',
    'selection',
    'eventBus',
    'canvas',
    'elementRegistry',
  ];

  constructor(
    palette: Palette,
    private readonly create: Create,
    private readonly elementFactory: ElementFactory,
    private readonly bpmnFactory: BpmnFactory,
    private readonly assist: Assist,
    private readonly selection: Selection,
    private readonly eventBus: EventBus,
    private readonly canvas: Canvas,
    private readonly registry: ElementRegistry,
  ) {
    palette.registerProvider(this);
  }

  getPaletteEntries(): PaletteEntries {
    const entries: PaletteEntries = {};
    for (const { id, title, type, attributes, profile } of SHAPES) {
      const start = (event: Event): void => {
        const values = [this.bpmnFactory.create('agentic:Agentic', { ...attributes, trustScore: '0' })];
        const businessObject = this.bpmnFactory.create(`bpmn:${type}`, {
          extensionElements: this.bpmnFactory.create('bpmn:ExtensionElements', { values }),
        });
        this.create.start(event, this.elementFactory.createShape({ type: `bpmn:${type}`, businessObject }), {});
      };
      entries[`agentic.${id}`] = {
        group: 'agentic',
        title,
        imageUrl: icon(type, profile),
        action: { dragstart: start, click: start },
      } as never;
    }
    const click = (): void => void this.#addLane().catch((error) => this.eventBus.fire('assist.error', { error }));
    entries['agentic.lane'] = {
      group: 'agentic',
      title: 'Add an agent, as a lane',
      imageUrl: icon('Lane', {}),
      action: { click },
    } as never;
    return entries;
  }

  async #addLane(): Promise<void> {
    const element = { type: 'lane', label: 'Agent', agentic: {} } as const;
    const { changes } = await this.assist.apply([
      { function: 'add_element', arguments: { element, ...this.#place() } },
    ]);
    const lane = changes.added
      .map((id) => this.registry.get(id))
      .findLast((added) => added?.type === 'bpmn:Lane' && added.businessObject.name === element.label);
    if (!lane) return;
    this.#reveal(lane);
    this.selection.select(lane);
  }

  /** Below the selected lane, in the pool of whatever is selected, or else in the only pool or process on the canvas. */
  #place(): { after_id: string } | { parent_id: string } {
    const [selected] = this.selection.get();
    if (is(selected, 'bpmn:Lane')) return { after_id: selected.id };
    const root = this.canvas.getRootElement();
    const pools = (root.children ?? []).filter((child: ElementLike) => child.businessObject.processRef);
    const only = is(root, 'bpmn:Collaboration') ? pools.length === 1 && pools[0] : root;
    let pool: ElementLike | undefined = selected;
    while (pool && !is(pool, 'bpmn:Participant')) pool = pool.parent;
    pool ??= only || undefined;
    if (!pool) throw new BpmnError('refused', 'Select a pool or a lane first, to say where the agent goes.');
    return { parent_id: pool.businessObject.id };
  }

  /** Scrolls just enough to show the head of a lane. `scrollToElement` would push a wide pool out of sight. */
  #reveal(lane: ElementLike): void {
    const { x, y, scale, outer } = this.canvas.viewbox();
    const shift = (at: number, least: number, most: number): number => Math.max(least, Math.min(most, at)) - at;
    this.canvas.scroll({
      dx: shift((lane.x - x) * scale, PALETTE, outer.width - PALETTE),
      dy: shift((lane.y - y) * scale, MARGIN, outer.height - MARGIN - lane.height * scale),
    });
  }
}

/** One of the element's markers in an outline of its shape, so that the palette shows the notation itself. */
function icon(type: 'Task' | 'ParallelGateway' | 'Lane', agentic: Profile): string {
  const isGateway = type === 'ParallelGateway';
  const sample = Diagram.fromOutline([{ type: isGateway ? 'parallelGateway' : 'task', agentic }]);
  const paths = sample
    .markers()
    .at(isGateway ? -1 : 0)
    ?.paths.join(' ');
  sample.free();
  const frame = {
    Task: '<rect x="3" y="8" width="40" height="30" rx="6"/>',
    ParallelGateway: '<path d="M23 1l22 22l-22 22l-22 -22z"/>',
    Lane: '<path d="M45 9H2v28h43M9 9v28"/>',
  }[type];
  const place = isGateway ? (agentic.merges ? '12 16' : '13 13') : '15 15';
  const pen = 'fill="none" stroke="#22242a" stroke-width="1.8"';
  const marker = `<path transform="translate(${place})" stroke-width="1.4" d="${paths}"/>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-6 -6 58 58" ${pen}>${frame}${marker}</svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}
