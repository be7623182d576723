import { is, isAny } from 'bpmn-js/lib/util/ModelUtil.js';
import type { Element as BpmnElement } from 'bpmn-js/lib/model/Types.js';
import { type Operation, type Profile, type Schema, schemas } from 'bpmn-wasm';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type Selection from 'diagram-js/lib/features/selection/Selection.js';
import type { Assist, AssistConfig } from './Assist.js';

type Key = keyof Profile;

const LABELS: Partial<Record<Key, string>> = {
  role: 'Role',
  copies: 'Copies',
  reflection: 'Reflection',
  merges: 'Merges results',
  collaboration: 'Collaboration',
  strategy: 'Merging strategy',
  trust: 'Trust, 0 to 100',
};

function keysOf(element: BpmnElement, profile: Profile = {}): Key[] {
  if (is(element, 'bpmn:Lane')) return ['role', 'trust', 'copies'];
  if (is(element, 'bpmn:Task')) return ['reflection', 'trust'];
  if (is(element, 'bpmn:MessageFlow')) return ['collaboration', 'strategy', 'trust'];
  if (isAny(element, ['bpmn:ParallelGateway', 'bpmn:InclusiveGateway']))
    return ['merges', profile.merges ? 'strategy' : 'collaboration', 'trust'];
  return [];
}

/** A form for the agentic profile of the selected element. Each change is an operation. */
export class AgenticProperties {
  static $inject = ['assist', 'eventBus', 'selection', 'canvas', 'config.assist'];

  readonly #form = Object.assign(document.createElement('fieldset'), { className: 'assist-properties', hidden: true });
  readonly #fields = schemas().agentic.properties ?? {};
  /** What the form shows, so that it is not rebuilt under the user's hands for nothing. */
  #shown = '';

  constructor(
    private readonly assist: Assist,
    private readonly eventBus: EventBus,
    private readonly selection: Selection,
    canvas: Canvas,
    config: AssistConfig = {},
  ) {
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
    const shown = JSON.stringify([element.id, element.type, profile]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const focused = this.#form.contains(document.activeElement) && document.activeElement?.getAttribute('name');
    const refused = (error: Error) => this.#fail(error);
    const toggle = field(
      'agentic',
      'Agentic',
      { type: 'boolean' },
      Boolean(profile),
      (isOn) => this.#update(element, isOn ? {} : null),
      refused,
    );
    const changed = (key: Key) => (value: unknown) =>
      this.#update(element, { [key]: value, ...(key === 'merges' && !value && { strategy: null }) });
    const keys = profile ? keysOf(element, profile) : [];
    this.#form.replaceChildren(
      toggle,
      ...keys.map((key) =>
        field(key, LABELS[key] ?? key, this.#fields[key] ?? {}, profile?.[key], changed(key), refused),
      ),
    );
    this.#form.querySelector<HTMLElement>(`[name="${focused}"]`)?.focus();
  }

  /** A pair of gateways is made a step at a time, so a problem on the way is shown and does not block. */
  #update(element: BpmnElement, agentic: object | null): void {
    const operation = { function: 'update_element', arguments: { new_element: { id: element.id, agentic } } };
    this.assist.apply([operation as Operation], { allowProblems: true }).catch((error) => {
      this.#shown = '';
      this.#fail(error);
      return this.#refresh();
    });
  }

  #fail(error: unknown): void {
    this.eventBus.fire('assist.error', { error });
  }
}

function field(
  name: string,
  words: string,
  schema: Schema,
  value: unknown,
  changed: (value: unknown) => void,
  refused: (error: Error) => void,
): HTMLElement {
  const label = Object.assign(document.createElement('label'), { textContent: words });
  if (schema.enum) {
    const select = Object.assign(document.createElement('select'), { name });
    select.append(
      ...['', ...schema.enum].map((word) => new Option(word || '(none)', word, false, word === (value ?? ''))),
    );
    select.onchange = () => changed(select.value || null);
    label.append(select);
    return label;
  }
  const type = { boolean: 'checkbox', integer: 'number' }[schema.type ?? ''] ?? 'text';
  const input = Object.assign(document.createElement('input'), { name, type, checked: value === true });
  if (type !== 'checkbox') input.value = String(value ?? '');
  if (type === 'number') Object.assign(input, { min: schema.minimum ?? '', max: schema.maximum ?? '' });
  input.onchange = () => {
    if (type === 'checkbox') return changed(input.checked);
    if (input.validity.valid)
      return changed(input.value === '' ? null : type === 'number' ? input.valueAsNumber : input.value);
    input.value = String(value ?? '');
    refused(new RangeError(`The ${name} must be a whole number from ${input.min} to ${input.max}.`));
  };
  label.append(input);
  return label;
}
