import { byId } from './dom.js';

/** A field with text in it has its own undo. */
function isTyping(target: EventTarget | null): boolean {
  if (target instanceof HTMLInputElement) return target.type !== 'checkbox' && target.value !== '';
  if (target instanceof HTMLTextAreaElement) return target.value !== '';
  return target instanceof HTMLElement && target.isContentEditable;
}

/** Presses the control that a key with Ctrl stands for. */
function press(event: KeyboardEvent, controls: Record<string, string>): void {
  const id = controls[event.key.toLowerCase()];
  if (!id || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  if (!byId(id).closest('[inert]')) byId(id)[id === 'request' ? 'focus' : 'click']();
}

/** `escape` is called for that key in the chat, and anywhere while a proposal is open. */
export function bindKeys(escape: () => void): void {
  // On the way down, since a label that is being edited lets no key bubble.
  document.addEventListener('keydown', (event) => press(event, { o: 'open', s: 'save-bpmn', k: 'request' }), true);
  document.addEventListener('keydown', (event) => {
    const isInChat = event.target instanceof Element && event.target.closest('#conversation');
    if (byId<HTMLDialogElement>('keys').open) return;
    if (event.key === 'Escape' && (isInChat || !byId('proposal').hidden)) escape();
    // The canvas has its own undo keys.
    if (!event.defaultPrevented && !isTyping(event.target))
      press(event, { z: event.shiftKey ? 'redo' : 'undo', y: 'redo' });
  });
}
