import type { Diagram, Operation } from 'bpmn-wasm';
import { byId, element, svgUrl } from './dom.js';

const pane = byId<HTMLElement>('proposal');
const picture = byId<HTMLImageElement>('diff');
/** All that could change the diagram under a proposal. */
const editors = ['canvas', 'editing', 'properties', 'problems'].map((id) => byId<HTMLElement>(id));

/** Shows what a batch would do to a diagram, and resolves to whether the user accepts it. */
export async function review(diagram: Diagram, operations: Operation[], signal: AbortSignal): Promise<boolean> {
  signal.throwIfAborted();
  const after = diagram.clone();
  const { report } = after.apply(operations);
  const lines = [
    ...report.differences.map(({ text }) => text),
    ...report.notes,
    ...report.problems.map((it) => `${it.severity}: ${it.message}`),
  ];
  byId('differences').replaceChildren(...lines.map((line) => element('li', line)));
  picture.src = svgUrl(diagram.diffSvg(after));
  after.free();
  pane.hidden = false;
  // The focus stays where it is, or a key that was meant for a text would accept.
  editors.forEach((editor) => (editor.inert = true));
  const isAccepted = await new Promise<boolean>((resolve) => {
    byId('accept').onclick = () => resolve(true);
    byId('drop').onclick = () => resolve(false);
    signal.addEventListener('abort', () => resolve(false));
  });
  pane.hidden = true;
  editors.forEach((editor) => (editor.inert = false));
  URL.revokeObjectURL(picture.src);
  return isAccepted;
}
