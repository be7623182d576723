import Modeler from 'bpmn-js/lib/Modeler.js';
import assistModule, { agenticModdle, type Assist, type CheckedEvent } from 'bpmn-js-assist';
import { init } from 'bpmn-wasm';
import type CommandStack from 'diagram-js/lib/command/CommandStack.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type Selection from 'diagram-js/lib/features/selection/Selection.js';
import { Chat } from './chat.js';
import { listDiagrams } from './diagrams.js';
import { byId } from './dom.js';
import { download } from './downloads.js';
import { bindKeys } from './keys.js';
import { lines, reporting, restore, say, sayError } from './log.js';
import { listProblems } from './problems.js';
import { load, store, type Work } from './store.js';

const BLANK = `<?xml version="1.0" encoding="UTF-8"?>
<bpmn:definitions xmlns:bpmn="http://www.omg.org/spec/BPMN/20100524/MODEL"
    xmlns:bpmndi="http://www.omg.org/spec/BPMN/20100524/DI"
    id="Definitions_1" targetNamespace="http://bpmn.io/schema/bpmn">
  <bpmn:process id="Process_1" />
  <bpmndi:BPMNDiagram id="Diagram_1">
    <bpmndi:BPMNPlane id="Plane_1" bpmnElement="Process_1" />
  </bpmndi:BPMNDiagram>
</bpmn:definitions>
`;
const NEW: Work = { name: 'diagram.bpmn', file: BLANK, lines: [], time: 0 };

/** The room that the palette takes at the left of the canvas, and that is kept free at its other sides. */
const [PALETTE, MARGIN] = [130, 30];

await init();
const modeler = new Modeler({
  container: '#canvas',
  additionalModules: [assistModule],
  moddleExtensions: { agentic: agenticModdle },
  assist: { properties: byId('properties') },
});
const [assist, canvas, commandStack] = [
  modeler.get<Assist>('assist'),
  modeler.get<Canvas>('canvas'),
  modeler.get<CommandStack>('commandStack'),
];
let work = NEW;
const completeLabel = (): void => modeler.get<{ complete(): void }>('directEditing').complete();
const chat = new Chat(assist, {
  completeLabel,
  fit,
  keep: () => {
    work.time = Date.now();
    return keep();
  },
});

/** Stores the file and the chat in one record, so that neither gets ahead of the other. */
async function keep(file?: Uint8Array): Promise<void> {
  try {
    if (!file) {
      const diagram = await assist.diagram();
      file = diagram.bytes();
      diagram.free();
    }
    await store({ ...work, file, lines: lines(), conversation: chat.conversation, pending: chat.pending });
  } catch (error) {
    sayError(`This work will not survive a reload: ${error}`);
  }
}

function fit(): void {
  const { inner, outer } = canvas.viewbox();
  const scale = Math.min(1, (outer.width - PALETTE - MARGIN) / inner.width, (outer.height - 2 * MARGIN) / inner.height);
  const [width, height] = [outer.width / scale, outer.height / scale];
  if (inner.width > 0)
    canvas.viewbox({ x: inner.x - PALETTE / scale, y: inner.y - (height - inner.height) / 2, width, height });
}

async function open(next: Work): Promise<void> {
  chat.cancel();
  const { warnings } = await assist.open(next.file);
  [work, chat.conversation, byId('name').textContent] = [{ ...next }, next.conversation, next.name];
  restore(next.lines);
  if (warnings.length > 0 && next.lines.length === 0) {
    const caution = 'The canvas cannot show all of this file, and an edit by hand drops those parts:';
    say('note', [caution, ...warnings.slice(0, 5)].join('\n'));
  }
  if (next.pending !== undefined) chat.offerAgain(next.pending);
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
  completeLabel();
  await download(await assist.diagram(), work.name, format);
  work.isChanged &&= format !== 'bpmn';
  await keep();
}

modeler.on('assist.error', ({ error }: { error: unknown }) => sayError(error));
modeler.on('commandStack.changed', ({ trigger }: { trigger: string }) => {
  if (trigger !== 'clear') [work.isChanged, work.time] = [true, Date.now()];
});
modeler.on('assist.checked', ({ problems, bytes }: CheckedEvent) => {
  listProblems(problems, assist, reveal);
  [byId('undo').disabled, byId('redo').disabled] = [!commandStack.canUndo(), !commandStack.canRedo()];
  listDiagrams(modeler, fit);
  void keep(bytes);
});

const chooser = byId<HTMLInputElement>('file');
chooser.onchange = reporting(async () => {
  const [file] = chooser.files ?? [];
  const bytes = file && new Uint8Array(await file.arrayBuffer());
  chooser.value = '';
  if (bytes && mayDiscard()) await open({ name: file.name, file: bytes, lines: [], time: Date.now() });
});
const buttons: Record<string, () => unknown> = {
  new: () => mayDiscard() && open({ ...NEW, time: Date.now() }),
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

bindKeys(() => chat.cancel());

await open((await load().catch(() => undefined)) ?? NEW).catch(async (error) => {
  await open(NEW);
  sayError(error);
});
