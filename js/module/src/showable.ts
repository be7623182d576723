import type { ModdleElement } from 'bpmn-js/lib/model/Types.js';
import { is } from 'bpmn-js/lib/util/ModelUtil.js';
import { BpmnError } from 'bpmn-wasm';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type { Injector } from 'didi';
import { imported } from './scene.js';

/**
 * Finds, without touching the canvas, the first diagram of which bpmn-js can show something. Returns it, and a warning
 * for each before it that has shapes. It throws if the file has contents and there is no such diagram.
 */
export async function firstShowable(
  definitions: ModdleElement,
  injector: Injector,
): Promise<{ diagram: ModdleElement; warnings: string[] }> {
  const all: ModdleElement[] = definitions.diagrams ?? [];
  const isInner = ({ plane }: ModdleElement): number => Number(is(plane?.bpmnElement, 'bpmn:SubProcess'));
  const warnings: string[] = [];
  let empty: ModdleElement | undefined;
  for (const diagram of all.toSorted((one, other) => isInner(one) - isInner(other))) {
    const cause = await obstacle(definitions, diagram, injector);
    if (!diagram.plane?.planeElement?.length) empty ??= cause ? undefined : diagram;
    else if (!cause) return { diagram, warnings };
    if (cause) warnings.push(`diagram ${all.indexOf(diagram) + 1} cannot be shown: ${cause}`);
  }
  const hasChoreography = definitions.rootElements?.some((it: ModdleElement) => is(it, 'bpmn:Choreography'));
  if (empty && warnings.length === 0 && !hasChoreography) return { diagram: empty, warnings };
  const none = hasChoreography ? CHOREOGRAPHY : 'it has no diagram to display';
  throw new BpmnError('refused', `the canvas cannot show this file: ${warnings.join('; ') || none}`);
}

/** Names what a diagram draws and the canvas lacks, unless a warning of bpmn-js does, such as the inside of an expanded call. */
export function passedOver(diagram: ModdleElement, registry: ElementRegistry, warnings: string[]): string[] {
  const drawn: ModdleElement[] = diagram.plane?.planeElement ?? [];
  const ids = drawn.flatMap(({ bpmnElement }): string[] => (bpmnElement?.id ? [bpmnElement.id] : []));
  const missing = ids.filter((id) => !registry.get(id) && !warnings.some((warning) => warning.includes(id)));
  if (missing.length === 0) return [];
  return [`bpmn-js has no place for these in this diagram, and they stay in the file: \`${missing.join('`, `')}\``];
}

const CHOREOGRAPHY = 'it is a choreography, which bpmn-js does not draw';

async function obstacle(
  definitions: ModdleElement,
  diagram: ModdleElement,
  injector: Injector,
): Promise<string | undefined> {
  const drawn: ModdleElement[] = diagram.plane?.planeElement ?? [];
  if (is(diagram.plane?.bpmnElement, 'bpmn:Choreography')) return CHOREOGRAPHY;
  try {
    const { items } = await imported(definitions, diagram, injector);
    if (drawn.length === 0 || [...items.values()].some(({ kind }) => kind === 'shape')) return undefined;
  } catch (error) {
    return (error as Error).message;
  }
  return `bpmn-js accepts none of its ${drawn.length} shapes and edges, for example because their ids are not ASCII names`;
}
