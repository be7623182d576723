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

export function svgUrl(svg: string): string {
  return URL.createObjectURL(new Blob([svg], { type: 'image/svg+xml' }));
}
