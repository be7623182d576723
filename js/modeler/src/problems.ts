import type { Assist } from 'bpmn-js-assist';
import type { Problem } from 'bpmn-wasm';
import { byId, element } from './dom.js';
import { reporting } from './log.js';

/** Lists the problems, errors first. Each leads to its element, and has a button for each fix. */
export function listProblems(problems: Problem[], assist: Assist, reveal: (id: string) => void): void {
  const item = (problem: Problem): HTMLElement => {
    const message = element('button', problem.message, 'message');
    message.onclick = () => reveal(problem.elements[0] ?? '');
    const detail = problem.run?.map(({ text }) => text).join(' → ') ?? problem.hint ?? '';
    const fixes = (problem.fixes ?? []).map((fix) =>
      Object.assign(element('button', `Fix: ${fix.title}`), { onclick: reporting(() => assist.apply(fix.operations)) }),
    );
    const line = element('li', '', problem.severity);
    line.append(message, element('small', detail), ...fixes);
    return line;
  };
  const [errors, warnings] = [
    problems.filter((it) => it.severity === 'error'),
    problems.filter((it) => it.severity !== 'error'),
  ];
  const counted = (count: number, word: string): string[] => (count ? [`${count} ${word}${count > 1 ? 's' : ''}`] : []);
  byId('problem-count').textContent =
    [...counted(errors.length, 'error'), ...counted(warnings.length, 'warning')].join(', ') || 'No problems';
  byId('problems').replaceChildren(...[...errors, ...warnings].map(item));
}
