export function byId<E extends HTMLElement = HTMLButtonElement>(id: string): E {
  return document.getElementById(id) as E;
}

/** All text goes into the page this way, so a label or a reply is never taken for markup. */
export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  textContent: string,
  className = '',
): HTMLElementTagNameMap[K] {
  return Object.assign(document.createElement(tag), { textContent, className });
}

export function button(text: string, onclick: (event: MouseEvent) => void, className = ''): HTMLButtonElement {
  return Object.assign(element('button', text, className), { type: 'button', onclick });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
