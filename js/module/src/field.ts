import type { Schema } from 'bpmn-wasm';

/** A labelled control for one value. */
export interface Field {
  label: HTMLElement;
  /** Shows the value that the file has, unless the user is in the middle of typing another. */
  show(value: unknown): void;
}

export function field(
  name: string,
  words: string,
  schema: Schema,
  changed: (value: unknown) => void,
  refused: (error: Error) => void,
): Field {
  const label = Object.assign(document.createElement('label'), { textContent: words });
  if (schema.enum) {
    const select = label.appendChild(Object.assign(document.createElement('select'), { name }));
    select.append(...['', ...schema.enum].map((word) => new Option(word || '(none)', word)));
    select.onchange = () => changed(select.value || null);
    return { label, show: (value) => (select.value = String(value ?? '')) };
  }
  const type = { boolean: 'checkbox', integer: 'number' }[schema.type ?? ''] ?? 'text';
  const input = label.appendChild(Object.assign(document.createElement('input'), { name, type }));
  if (type === 'checkbox') {
    input.onchange = () => changed(input.checked);
    return { label, show: (value) => (input.checked = value === true) };
  }
  if (type === 'number') Object.assign(input, { min: schema.minimum ?? '', max: schema.maximum ?? '' });
  const show = typed(input, (stored) => {
    if (input.validity.valid)
      return changed(input.value === '' ? null : type === 'number' ? input.valueAsNumber : input.value);
    input.value = stored;
    refused(new RangeError(`The ${name} must be a whole number from ${input.min} to ${input.max}.`));
  });
  return { label, show };
}

/** A field for a text of several lines, such as code. */
export function textArea(name: string, words: string, changed: (value: unknown) => void): Field {
  const label = Object.assign(document.createElement('label'), { textContent: words, className: 'assist-lines' });
  const area = Object.assign(document.createElement('textarea'), { name, rows: 8, spellcheck: false, wrap: 'off' });
  return { label, show: typed(label.appendChild(area), () => changed(area.value.trim() ? area.value : null)) };
}

/** Calls `entered` with the file's text once the user has typed another, and returns the field's `show`. */
function typed(input: HTMLInputElement | HTMLTextAreaElement, entered: (stored: string) => void): Field['show'] {
  let [stored, isTyping] = ['', false];
  input.oninput = () => (isTyping = true);
  input.onblur = () => (isTyping = false);
  input.onchange = () => {
    isTyping = false;
    entered(stored);
  };
  return (value) => {
    stored = String(value ?? '');
    // Setting the same text again would drop the selection, which Tab has just made.
    if (!isTyping && input.value !== stored) input.value = stored;
  };
}
