import Modeler from 'bpmn-js/lib/Modeler.js';
import assistModule, { agenticModdle, type Assist, type CheckedEvent } from 'bpmn-js-assist';
import { init } from 'bpmn-wasm';
import type CommandStack from 'diagram-js/lib/command/CommandStack.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type Selection from 'diagram-js/lib/features/selection/Selection.js';
import { get, set } from 'idb-keyval';
import { Chat } from './chat.js';
import { byId } from './dom.js';
import { download } from './downloads.js';
import { type Line, lines, reporting, restore, say, sayError } from './log.js';
import { listProblems } from './problems.js';

/** What survives a reload. */
interface Work {
  name: string;
  file: Uint8Array | string;
  lines: Line[];
  conversation?: unknown;
  /** Whether it has changes that were not downloaded. */
  isChanged?: boolean;
}

const BLANK = `<?xml version="1.0" encoding="UTF-8"?>
<bpmn:definitions xmlns:bpmn="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:bpmndi="http://www.omg.org/spec/BPMN/20100524/DI" id="Definitions_1" targetNamespace="http://bpmn.io/schema/bpmn">
  <bpmn:process id="Process_1" />
  <bpmndi:BPMNDiagram id="Diagram_1">
    <bpmndi:BPMNPlane id="Plane_1" bpmnElement="Process_1" />
  </bpmndi:BPMNDiagram>
</bpmn:definitions>
`;
const NEW: Work = { name: 'diagram.bpmn', file: BLANK, lines: [] };

/** The room that the palette takes at the left of the canvas, and that is kept free at its other sides. */
const [PALETTE, MARGIN] = [130, 30];

await init();
const modeler = new Modeler({
  container: '#canvas',
  additionalModules: [assistModule],
  moddleExtensions: { agentic: agenticModdle },
  assist: { properties: byId('properties') },
});
const [assist, canvas, commandStack] = [modeler.get<Assist>('assist'), modeler.get<Canvas>('canvas'), modeler.get<CommandStack>('commandStack')];
let work = NEW;
const chat = new Chat(assist, (isNewProcess) => {
  if (isNewProcess) fit();
  keep();
});

function keep(): void {
  set('work', { ...work, lines: lines(), conversation: chat.conversation }).catch((error) => sayError(`This work will not survive a reload: ${error}`));
}

function fit(): void {
  const { inner, outer } = canvas.viewbox();
  const scale = Math.min(1, (outer.width - PALETTE - MARGIN) / inner.width, (outer.height - 2 * MARGIN) / inner.height);
  const [width, height] = [outer.width / scale, outer.height / scale];
  if (inner.width > 0) canvas.viewbox({ x: inner.x - PALETTE / scale, y: inner.y - (height - inner.height) / 2, width, height });
}

async function open(next: Work): Promise<void> {
  chat.cancel();
  const { warnings } = await assist.open(next.file);
  [work, chat.conversation, byId('name').textContent] = [{ ...next }, next.conversation, next.name];
  restore(next.lines);
  if (warnings.length > 0 && next.lines.length === 0) say('note', `The canvas cannot show all of this file, and an edit by hand drops those parts:\n${warnings.slice(0, 5).join('\n')}`);
  fit();
}

function mayDiscard(): boolean {
  return !work.isChanged || confirm(`${work.name} has changes that you have not downloaded. Discard them?`);
}

function reveal(id: string): void {
  const element = modeler.get<ElementRegistry>('elementRegistry').get(id);
  if (!element?.parent) return;
  canvas.scrollToElement(id);
  modeler.get<Selection>('selection').select(element);
  canvas.focus();
}

async function save(format: 'bpmn' | 'svg' | 'png'): Promise<void> {
  await download(await assist.diagram(), work.name, format);
  work.isChanged &&= format !== 'bpmn';
  keep();
}

modeler.on('assist.error', ({ error }: { error: unknown }) => sayError(error));
modeler.on('commandStack.changed', ({ trigger }: { trigger: string }) => void (work.isChanged ||= trigger !== 'clear'));
modeler.on('assist.checked', ({ problems, bytes }: CheckedEvent) => {
  listProblems(problems, assist, reveal);
  [byId('undo').disabled, byId('redo').disabled] = [!commandStack.canUndo(), !commandStack.canRedo()];
  work.file = bytes;
  keep();
});

const chooser = byId<HTMLInputElement>('file');
chooser.onchange = reporting(async () => {
  const [file] = chooser.files ?? [];
  const bytes = file && new Uint8Array(await file.arrayBuffer());
  chooser.value = '';
  if (bytes && mayDiscard()) await open({ name: file.name, file: bytes, lines: [] });
});
const buttons: Record<string, () => unknown> = {
  new: () => mayDiscard() && open(NEW),
  open: () => chooser.click(),
  'save-bpmn': () => save('bpmn'),
  'save-svg': () => save('svg'),
  'save-png': () => save('png'),
  undo: () => commandStack.undo(),
  redo: () => commandStack.redo(),
  tidy: () => assist.edit((diagram) => diagram.layout()).then(fit),
  fit,
};
Object.entries(buttons).forEach(([id, action]) => (byId(id).onclick = reporting(action)));

document.addEventListener('keydown', (event) => {
  if (event.key === 'Escape') return chat.cancel();
  // The canvas has its own undo keys, and so has a field with text in it.
  const isTyping = event.target instanceof HTMLElement && (event.target.isContentEditable || Boolean((event.target as HTMLInputElement).value));
  const history = isTyping || event.defaultPrevented ? {} : { z: event.shiftKey ? 'redo' : 'undo', y: 'redo' };
  const id = ({ o: 'open', s: 'save-bpmn', k: 'request', ...history } as Record<string, string>)[event.key.toLowerCase()];
  if (!id || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  byId(id)[id === 'request' ? 'focus' : 'click']();
});

await open((await get<Work>('work').catch(() => undefined)) ?? NEW).catch(async (error) => {
  await open(NEW);
  sayError(error);
});
