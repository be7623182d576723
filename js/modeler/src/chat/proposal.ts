import type { Changes, Diagram, Difference, Operation, Outcome, Problem, Report } from 'bpmn-wasm';

/** An edit on offer: the batch of a first request, and one more for each reply that refined it. */
export class Proposal {
  readonly after: Diagram;
  /** What all batches do together. */
  readonly report: Report;

  constructor(
    readonly before: Diagram,
    readonly batches: Operation[][],
  ) {
    this.after = before.clone();
    this.report = this.applyTo(this.after).report;
  }

  refined(operations: Operation[]): Proposal {
    return new Proposal(this.before, [...this.batches, operations]);
  }

  /** Applies the batches one by one, since a later one may name the ids that were made up for an earlier one. */
  applyTo(diagram: Diagram): Outcome {
    const outcomes = this.batches.map((batch) => diagram.apply(batch));
    const [first, second] = outcomes;
    if (first && !second) return first;
    const reports = outcomes.map(({ report }) => report);
    const diff = this.before.diff(diagram);
    const differences = diff.differences.length > 0 ? diff.differences : onlyDrawn(reports, diff.drawing);
    const report = { differences, notes: reports.flatMap(({ notes }) => notes), problems: remaining(reports, diagram) };
    const text = differences.map((difference) => difference.text).join('\n');
    return { changes: combined(outcomes.map(({ changes }) => changes)), report, text };
  }

  isEmpty(): boolean {
    return this.report.differences.length === 0;
  }

  isNewDiagram(): boolean {
    const replaces = this.batches.flat().some((operation) => operation.function === 'replace_process');
    return replaces || !this.before.hasDrawing();
  }

  /** The elements that differ afterwards, in the order of the report. */
  changedIds(): string[] {
    return this.report.differences.flatMap(({ new_id }) => new_id ?? []);
  }
}

/** Shapes that merely made room for a step that was taken back are no reason to keep a proposal. */
function onlyDrawn(reports: Report[], drawing: Difference[]): Difference[] {
  const wasAskedFor = reports.some(({ differences }) => differences.every(({ kind }) => kind === 'drawing'));
  return wasAskedFor ? drawing : [];
}

/** Returns the problems that some batch added and no later one solved. */
function remaining(reports: Report[], diagram: Diagram): Problem[] {
  const keyOf = ({ rule, elements }: Problem): string => `${rule} ${elements[0]}`;
  const added = new Set(reports.flatMap(({ problems }) => problems.map(keyOf)));
  return diagram.check({ fixes: false }).filter((problem) => added.has(keyOf(problem)));
}

function combined(steps: Changes[]): Changes {
  const [added, changed, removed] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const step of steps) {
    for (const id of step.removed) {
      changed.delete(id);
      if (!added.delete(id)) removed.add(id);
    }
    for (const id of step.added) (removed.delete(id) ? changed : added).add(id);
    for (const id of step.changed) if (!added.has(id)) changed.add(id);
  }
  return { added: [...added], changed: [...changed], removed: [...removed] };
}
