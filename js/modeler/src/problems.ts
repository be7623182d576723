import type { Fix, Problem } from 'bpmn-wasm';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import { reporting, sayError } from './chat/log.js';
import { button, byId, element } from './dom.js';
import type { Editor } from './editor.js';

const list = byId<HTMLElement>('problems');
const summary = byId<HTMLElement>('problem-count');

/** Lists the problems, errors first. Each leads to its element, and has a button for each fix. */
export function listProblems(problems: Problem[], editor: Editor): void {
  const errors = problems.filter(({ severity }) => severity === 'error');
  const warnings = problems.filter(({ severity }) => severity !== 'error');
  summary.textContent =
    [...counted(errors.length, 'error'), ...counted(warnings.length, 'warning')].join(', ') || 'No problems';
  if (list.contains(document.activeElement)) summary.focus();
  list.replaceChildren(...[...errors, ...warnings].map((problem) => item(problem, editor)));
}

function counted(count: number, word: string): string[] {
  return count > 0 ? [`${count} ${word}${count > 1 ? 's' : ''}`] : [];
}

function item(problem: Problem, editor: Editor): HTMLElement {
  const reveal = reporting(async () => {
    for (const id of problem.elements)
      if (await editor.assist.reveal(id)) return editor.modeler.get<Canvas>('canvas').focus();
  });
  const detail = problem.run?.map(({ text }) => text).join(' → ') ?? problem.hint ?? '';
  const line = element('li', '', problem.severity);
  line.append(button(problem.message, reveal, 'message'), element('small', detail));
  if (problem.run?.length) line.append(button('Play the run', () => editor.runs.play(problem), 'play'));
  for (const fix of problem.fixes ?? []) {
    // The second click of a double click may land on the fix that has moved up into this one's place.
    line.append(button(`Fix: ${fix.title}`, (event) => event.detail < 2 && void applyFix(fix, editor), 'fix'));
  }
  return line;
}

/** All fixes were made for the diagram as it was, so none is offered until the next check replaces them. */
async function applyFix(fix: Fix, { assist }: Editor): Promise<void> {
  const buttons = list.querySelectorAll<HTMLButtonElement>('.fix');
  summary.focus();
  buttons.forEach((it) => (it.disabled = true));
  try {
    await assist.apply(fix.operations);
  } catch (error) {
    buttons.forEach((it) => (it.disabled = false));
    sayError(error);
  }
}
