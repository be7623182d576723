import { is, isAny } from 'bpmn-js/lib/util/ModelUtil.js';
import type { Element as BpmnElement } from 'bpmn-js/lib/model/Types.js';
import { type Operation, type Profile, schemas } from 'bpmn-wasm';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type Selection from 'diagram-js/lib/features/selection/Selection.js';
import type { Assist, AssistConfig } from './Assist.js';
import { type Field, field, textArea } from './field.js';

type Key = keyof Profile;

const LABELS: Partial<Record<Key, string>> = {
  role: 'Role',
  copies: 'Copies',
  reflection: 'Reflection',
  merges: 'Merges results',
  collaboration: 'Collaboration',
  strategy: 'Merging strategy',
  trust: 'Trust, 0 to 100',
  governance: 'Governance policy',
};

function keysOf(element: BpmnElement, profile: Profile = {}): Key[] {
  if (is(element, 'bpmn:Lane')) return ['role', 'trust', 'copies'];
  if (is(element, 'bpmn:Task')) return ['reflection', 'trust'];
  if (is(element, 'bpmn:MessageFlow')) return ['collaboration', 'strategy', 'trust'];
  if (isAny(element, ['bpmn:ParallelGateway', 'bpmn:InclusiveGateway']))
    return profile.merges ? ['merges', 'strategy', 'trust', 'governance'] : ['merges', 'collaboration', 'trust'];
  return [];
}

/** A form for the agentic profile of the selected element. Each change is an operation. */
export class AgenticProperties {
  static $inject = ['assist', 'eventBus', 'selection', 'canvas', 'config.assist'];

  readonly #form = Object.assign(document.createElement('fieldset'), { className: 'assist-properties', hidden: true });
  readonly #fields = schemas().agentic.properties ?? {};
  /** The element whose fields the form has, with its type. */
  #shown: [BpmnElement?, string?] = [];
  /** A field stays as long as it applies, so that nothing is rebuilt under the user's hands. */
  readonly #shownFields = new Map<string, Field>();

  constructor(
    private readonly assist: Assist,
    private readonly eventBus: EventBus,
    private readonly selection: Selection,
    canvas: Canvas,
    config: AssistConfig = {},
  ) {
    this.#form.ariaLabel = 'Agentic properties';
    this.#form.classList.toggle('assist-floating', !config.properties);
    (config.properties ?? canvas.getContainer()).append(this.#form);
    eventBus.on(
      ['selection.changed', 'assist.checked'],
      () => void this.#refresh().catch((error) => this.#fail(error)),
    );
    eventBus.on('diagram.destroy', () => this.#form.remove());
  }

  async #refresh(): Promise<void> {
    const selected = (): BpmnElement | undefined => {
      const [first, second] = this.selection.get();
      return second ? undefined : (first?.labelTarget ?? first);
    };
    const element = selected();
    const diagram = element && keysOf(element).length > 0 ? await this.assist.diagram() : undefined;
    if (element !== selected()) return diagram?.free();
    this.#form.hidden = !diagram;
    if (element && diagram) this.#render(element, diagram.profile(element.id));
    diagram?.free();
  }

  #render(element: BpmnElement, profile: Profile | undefined): void {
    const values = new Map<string, unknown>([['agentic', Boolean(profile)]]);
    for (const key of profile ? keysOf(element, profile) : []) values.set(key, profile?.[key]);
    const isSame = this.#shown[0] === element && this.#shown[1] === element.type;
    this.#shown = [element, element.type];
    for (const [name, { label }] of this.#shownFields) {
      if (isSame && values.has(name)) continue;
      this.#shownFields.delete(name);
      label.remove();
    }
    let previous: HTMLElement | undefined;
    for (const [name, value] of values) {
      const shown = this.#shownFields.get(name) ?? this.#field(element, name);
      this.#shownFields.set(name, shown);
      if (!shown.label.parentNode) this.#form.insertBefore(shown.label, previous?.nextSibling ?? null);
      shown.show(value);
      previous = shown.label;
    }
  }

  #field(element: BpmnElement, name: string): Field {
    const refused = (error: Error) => this.#fail(error);
    if (name === 'agentic')
      return field(name, 'Agentic', { type: 'boolean' }, (isOn) => this.#update(element, isOn ? {} : null), refused);
    const changed = (value: unknown) =>
      this.#update(element, { [name]: value, ...(name === 'merges' && !value && { strategy: null }) });
    const words = LABELS[name as Key] ?? name;
    if (name === 'governance') return textArea(name, words, changed);
    return field(name, words, this.#fields[name] ?? {}, changed, refused);
  }

  /** A pair of gateways is made a step at a time, so a problem on the way is shown and does not block. */
  #update(element: BpmnElement, agentic: object | null): void {
    const operation = { function: 'update_element', arguments: { new_element: { id: element.id, agentic } } };
    this.assist.apply([operation as Operation], { allowProblems: true }).catch((error) => {
      this.#fail(error);
      return this.#refresh();
    });
  }

  #fail(error: unknown): void {
    this.eventBus.fire('assist.error', { error });
  }
}
