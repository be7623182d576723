import type { Difference } from 'bpmn-wasm';
import { button, byId, element } from '../dom.js';
import { Picture } from './picture.js';
import type { Proposal } from './proposal.js';

/** The pane that covers the canvas while a proposal is open. */
export class Review {
  readonly #pane = byId<HTMLElement>('proposal');
  readonly #picture = new Picture();
  /** All that could change the diagram under a proposal. */
  readonly #editors = ['canvas', 'editing', 'properties', 'engine-panel', 'problems'].map((id) => byId(id));

  /** Shows a proposal, or none. The focus stays where it is, or a key that was meant for a text would accept. */
  show(proposal: Proposal | undefined): void {
    this.#pane.hidden = !proposal;
    for (const editor of this.#editors) editor.inert = proposal !== undefined;
    if (!proposal) return this.#picture.clear();

    const { problems, notes, differences } = proposal.report;
    const list = byId<HTMLElement>('differences');
    list.replaceChildren(
      ...problems.map(({ severity, message }) => element('li', `${severity}: ${message}`, `caution ${severity}`)),
      ...notes.map((note) => element('li', note, 'caution')),
      ...differences.map((difference) => this.#item(difference)),
    );
    list.scrollTo(0, 0);
    this.#picture.show(proposal.before.diffSvg(proposal.after));
    if (proposal.isNewDiagram()) return this.#picture.showAll();
    // What is added or removed says more than the flows that were rewired for it.
    const leading = differences.filter(({ kind }) => kind !== 'rewired');
    [...leading, ...differences].some((difference) => this.#goTo(difference));
  }

  #item(difference: Difference): HTMLElement {
    if (!difference.new_id && !difference.old_id) return element('li', difference.text);
    const item = element('li', '');
    item.append(button(difference.text, () => this.#goTo(difference), 'message'));
    return item;
  }

  #goTo({ new_id, old_id }: Difference): boolean {
    return Boolean((new_id && this.#picture.goTo('After', new_id)) || (old_id && this.#picture.goTo('Before', old_id)));
  }
}
