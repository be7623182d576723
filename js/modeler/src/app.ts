// Starts the page, and gives the toolbar its actions.

import { init } from 'bpmn-wasm';
import { reporting } from './chat/log.js';
import { byId } from './dom.js';
import { bindKeys } from './keys.js';
import { Workspace } from './workspace.js';

await init();
const workspace = await Workspace.resume();

function chooser(id: string, take: (file: File) => unknown): () => void {
  const input = byId<HTMLInputElement>(id);
  input.onchange = reporting(() => {
    const [file] = input.files ?? [];
    input.value = '';
    return file && take(file);
  });
  return () => input.click();
}

const buttons: Record<string, () => unknown> = {
  new: () => workspace.startNew(),
  open: chooser('file', (file) => workspace.open(file)),
  back: () => workspace.goBack(),
  'save-bpmn': () => workspace.download('bpmn'),
  'save-svg': () => workspace.download('svg'),
  'save-png': () => workspace.download('png'),
  undo: () => workspace.editor.commandStack.undo(),
  redo: () => workspace.editor.commandStack.redo(),
  tidy: () => workspace.editor.tidy(),
  fit: () => workspace.editor.view.fit(),
  step: () => workspace.editor.runs.step(),
  replay: chooser('event-log', (file) => workspace.editor.runs.replay(file)),
  'toggle-engine-panel': () => {
    const button = byId('toggle-engine-panel');
    button.ariaPressed = String(button.ariaPressed !== 'true');
  },
  'show-keys': () => byId<HTMLDialogElement>('keys').showModal(),
};
for (const [id, action] of Object.entries(buttons)) byId(id).onclick = reporting(action);

bindKeys(() => workspace.chat.escape());
