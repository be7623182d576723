import type { Diagram, Operation } from 'bpmn-wasm';
import { byId, element, svgUrl } from './dom.js';

const pane = byId<HTMLElement>('proposal');
const picture = byId<HTMLImageElement>('diff');

/** Shows what a batch would do to a diagram, and resolves to whether the user accepts it. */
export async function review(diagram: Diagram, operations: Operation[], signal: AbortSignal): Promise<boolean> {
  const after = diagram.clone();
  const { report } = after.apply(operations);
  const lines = [...report.differences.map(({ text }) => text), ...report.notes, ...report.problems.map((it) => `${it.severity}: ${it.message}`)];
  byId('differences').replaceChildren(...lines.map((line) => element('li', line)));
  picture.src = svgUrl(diagram.diffSvg(after));
  after.free();
  pane.hidden = false;
  byId('canvas').inert = true;
  byId('accept').focus();
  const isAccepted = await new Promise<boolean>((resolve) => {
    byId('accept').onclick = () => resolve(true);
    byId('drop').onclick = () => resolve(false);
    signal.addEventListener('abort', () => resolve(false));
  });
  pane.hidden = true;
  byId('canvas').inert = false;
  URL.revokeObjectURL(picture.src);
  return isAccepted;
}
