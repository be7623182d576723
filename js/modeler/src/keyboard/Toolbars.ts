import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type Keyboard from 'diagram-js/lib/features/keyboard/Keyboard.js';
import type { ConnectMenu } from './ConnectMenu.js';
import { ARROWS } from './elements.js';
import type { Placing } from './Placing.js';

/** Tools that only make sense with a pointer. Keys scroll, select and move without them. */
const POINTER_TOOLS = ['hand-tool', 'lasso-tool', 'space-tool'];
const CONNECT_TOOLS = ['connect', 'global-connect-tool'];

/** Makes the palette and the context pad toolbars: Tab stops once at each, arrows go through it, and Enter presses. */
export class Toolbars {
  static $inject = ['canvas', 'connectMenu', 'keyboardPlacing', 'eventBus', 'keyboard'];

  constructor(
    private readonly canvas: Canvas,
    private readonly connectMenu: ConnectMenu,
    private readonly placing: Placing,
    eventBus: EventBus,
    keyboard: Keyboard,
  ) {
    const find = (selector: string) => canvas.getContainer().querySelector<HTMLElement>(selector);
    eventBus.on('palette.changed', () => this.#prepare(find('.djs-palette'), 'Palette'));
    eventBus.on('contextPad.open', () => this.#prepare(find('.djs-context-pad'), 'Actions for the selection'));
    // The pad is rebuilt after each change, and would take the focus with it.
    eventBus.on('contextPad.close', () => canvas.restoreFocus());
    keyboard.addListener(({ keyEvent }) => {
      const first = keyEvent.key === 'Enter' && find('.djs-context-pad.open [tabindex="0"]');
      if (!first) return;
      first.focus();
      return true;
    });
  }

  #prepare(toolbar: HTMLElement | null, name: string): void {
    if (!toolbar) return;
    Object.assign(toolbar, { role: 'toolbar', ariaLabel: name });
    toolbar.onkeydown = (event) => this.#handle(event, entriesOf(toolbar));
    for (const entry of toolbar.querySelectorAll<HTMLElement>('.entry')) {
      Object.assign(entry, { role: 'button', ariaLabel: entry.ariaLabel ?? entry.title });
      entry.querySelector('img')?.setAttribute('alt', '');
    }
    const entries = entriesOf(toolbar);
    const first = entries.find(({ dataset }) => dataset.action?.startsWith('create.')) ?? entries[0];
    makeTabStop(entries.find(({ tabIndex }) => tabIndex === 0) ?? first, entries);
  }

  #handle(event: KeyboardEvent, entries: HTMLElement[]): void {
    const entry = event.target as HTMLElement;
    const arrow = ARROWS[event.key];
    const next = arrow ? entries.indexOf(entry) + arrow.x + arrow.y : { Home: 0, End: -1 }[event.key];
    if (next !== undefined) {
      const target = entries.at(next % entries.length);
      makeTabStop(target, entries);
      target?.focus();
    } else if (event.key === 'Enter' || event.key === ' ') {
      this.#press(entry);
    } else if (event.key === 'Escape') {
      this.canvas.focus();
    } else {
      return;
    }
    event.preventDefault();
  }

  #press(entry: HTMLElement): void {
    const { left, bottom } = entry.getBoundingClientRect();
    // First, since what the entry opens may take the focus on from there.
    this.canvas.focus();
    if (CONNECT_TOOLS.includes(entry.dataset.action ?? '')) return this.connectMenu.open();
    entry.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, clientX: left, clientY: bottom }));
    this.placing.begin();
  }
}

function entriesOf(toolbar: HTMLElement): HTMLElement[] {
  const all = [...toolbar.querySelectorAll<HTMLElement>('.entry')];
  return all.filter(({ dataset }) => !POINTER_TOOLS.includes(dataset.action ?? ''));
}

function makeTabStop(stop: HTMLElement | undefined, entries: HTMLElement[]): void {
  for (const entry of entries) entry.tabIndex = entry === stop ? 0 : -1;
}
