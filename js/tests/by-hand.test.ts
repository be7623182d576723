// Edits by hand leave all other bytes of the file alone.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { fixture, hostPage } from './canvas.js';
import { CORPUS, example } from './support.js';

const { load, inPage, open, saved, text } = await hostPage();
const FILE = fixture('camunda8.bpmn').toString();

/** The canvas of a fresh import of the saved file is the live one. */
async function assertFaithful() {
  const [live, fresh] = await inPage(
    `await fresh.get('assist').open((await assist.diagram()).bytes());
     // bpmn-js keeps a label's old box until it is moved, and rounds on import.
     const essence = (of) => picture(of).filter(({ type }) => type !== 'label').map(({ id, type, name, x, y, width, height, links, waypoints }) =>
       JSON.stringify([id, type, name || '', x, y, width, height, links, waypoints], (_, it) => (typeof it === 'number' ? Math.round(it) : it)));
     return [essence(modeler), essence(fresh)];`,
  );
  assert.deepEqual(fresh, live);
}

test('a drag changes only coordinates, and only those that differ', async () => {
  await open(FILE);
  await inPage("modeling.moveElements([registry.get('end')], { x: 30, y: 0 })");
  assert.equal(await text(), FILE.replace('x="550.0"', 'x="580"').replace('x="550"', 'x="580"'));
});

test('a new type keeps the shape, with its style and the edges that name it', async () => {
  const file = FILE.replace('bpmnElement="f2"', '$& targetElement="ship_di"')
    .replace('bpmnElement="f3"', '$& sourceElement="ship"')
    .replace(/x="400.0".*?\/>/, '$&<bpmndi:BPMNLabel labelStyle="bold"/>')
    .replace(
      '</bpmndi:BPMNPlane>',
      '$&<bpmndi:BPMNLabelStyle id="bold"><dc:Font isBold="true"/></bpmndi:BPMNLabelStyle>',
    );
  await open(file);
  await inPage("modeler.get('bpmnReplace').replaceElement(registry.get('ship'), { type: 'bpmn:ManualTask' })");
  assert.equal(await text(), file.replace('<task', '<manualTask'));
});

test("a neighbour's label is not rewritten for being redrawn", async () => {
  const label = '<bpmndi:BPMNLabel><dc:Bounds x="340.25" y="110.5" width="70.5" height="30"/></bpmndi:BPMNLabel>';
  const file = FILE.replace('id="f2"', '$& name="paid"').replace('<di:waypoint x="400" y="140"/>', `$&${label}`);
  await open(file);
  await inPage("modeler.get('bpmnReplace').replaceElement(registry.get('ship'), { type: 'bpmn:ManualTask' })");
  assert.equal(await text(), file.replace('<task', '<manualTask'));
});

test('a new id is carried with the comments and all references', async () => {
  await open(FILE);
  await inPage("modeling.updateProperties(registry.get('pay'), { id: 'charge' })");
  assert.equal(await text(), FILE.replaceAll('"pay"', '"charge"'));
});

test('what bpmn-js cannot hold stays in the file', async () => {
  const file = FILE.replace(
    '<task id="ship" name="Ship"/>',
    '<task id="ship" name="Ship"><note>odd</note></task><task id="1st"/>',
  );
  assert.equal((await open(file)).warnings.length, 2);
  await inPage("modeling.updateLabel(registry.get('ship'), 'Send & go')");
  assert.equal(await text(), file.replace('"Ship"', '"Send &amp; go"'));
});

test('a shape that bpmn-js passes over in silence is named', async () => {
  const shape =
    '<bpmndi:BPMNShape bpmnElement="far"><dc:Bounds x="9" y="300" width="100" height="80"/></bpmndi:BPMNShape>';
  const file = FILE.replace('</process>', '$&<process id="called"><task id="far"/></process>').replace(
    '</bpmndi:BPMNPlane>',
    `${shape}$&`,
  );
  assert.match((await open(file)).warnings.join(), /`far`/);
});

for (const engine of ['camunda7', 'camunda8']) {
  test(`settings for ${engine} outlive a new type and a paste, though no moddle extension describes them`, async () => {
    const file = fixture(`${engine}.bpmn`).toString();
    await open(file);
    await inPage("modeler.get('bpmnReplace').replaceElement(registry.get('pay'), { type: 'bpmn:SendTask' })");
    assert.equal(await text(), file.replaceAll('serviceTask', 'sendTask'));
    await inPage(
      `modeler.get('copyPaste').copy([registry.get('pay')]);
       modeler.get('copyPaste').paste({ element: modeler.get('canvas').getRootElement(), point: { x: 300, y: 400 } });`,
    );
    const pasted = await text();
    assert.deepEqual(
      ['"charge"', '"amount"', '"billing"'].map((value) => pasted.split(value).length - 1),
      [2, 2, 2],
    );
  });
}

test('a working day by hand is in the file at each step, and undone to the first bytes', async () => {
  const first = example('order.bpmn');
  await open(first);
  const shape = (type, more = '') => `modeler.get('elementFactory').createShape({ type: 'bpmn:${type}', ${more} })`;
  const root = "modeler.get('canvas').getRootElement()";
  const steps = [
    `window.added = modeling.appendShape(registry.get('check'), ${shape('UserTask')}, { x: 400, y: 500 })`,
    `modeling.createShape(${shape('BoundaryEvent', "eventDefinitionType: 'bpmn:TimerEventDefinition'")}, { x: 400, y: 540 }, added, { attach: true })`,
    `window.data = modeling.createShape(${shape('DataObjectReference')}, { x: 600, y: 500 }, added.parent); modeling.connect(data, added)`,
    `modeling.connect(added, modeling.createShape(${shape('TextAnnotation')}, { x: 250, y: 500 }, added.parent))`,
    "modeling.setColor([added], { fill: '#ffcc00', stroke: '#000000' })",
    `modeling.createShape(modeler.get('elementFactory').createParticipantShape(), { x: 0, y: 1500, width: 600, height: 250 }, ${root})`,
    "modeling.splitLane(registry.filter(({ type }) => type === 'bpmn:Participant').at(-1), 2)",
    "window.sub = modeler.get('bpmnReplace').replaceElement(registry.get('pack'), { type: 'bpmn:SubProcess', isExpanded: false })",
    `modeling.createShape(${shape('Task')}, { x: 300, y: 200 }, modeler.get('canvas').findRoot('pack_plane'))`,
    'modeling.toggleCollapse(sub)',
    "modeling.removeElements([registry.get('ship'), data])",
  ];
  for (const step of steps) {
    await inPage(step);
    await assertFaithful();
    const dangling = await inPage('return (await assist.diagram()).check({ fixes: false })');
    assert.deepEqual(
      dangling.filter(({ rule }) => /unresolved|duplicate-id|schema-order/.test(rule)),
      [],
      step,
    );
  }
  await inPage('while (stack.canUndo()) stack.undo()');
  assert.deepEqual(await saved(), first);
});

/** Takes files from each tool's folder in turn. `BPMN_SAMPLE` is how many, and `BPMN_SKIP` how many to pass over first. */
function sample() {
  const files = readdirSync(CORPUS, { recursive: true }).filter((path) => /\.bpmn(20\.xml|2)?$/.test(path));
  const turns = new Map();
  const ranked = files
    .sort()
    .map((path) => [turns.set(dirname(path), (turns.get(dirname(path)) ?? 0) + 1).get(dirname(path)), path]);
  const skipped = Number(process.env.BPMN_SKIP ?? 0);
  return ranked
    .sort(([a], [b]) => a - b)
    .map(([, path]) => path)
    .slice(skipped, skipped + Number(process.env.BPMN_SAMPLE ?? 200));
}

/** The source text of each element that has an id or shows one, without those inside it. It shares no code with the product. */
function ownTexts(xml) {
  const [texts, open] = [new Map([['', '']]), [{ key: '' }]];
  for (const [piece] of xml.matchAll(
    /<!--[^]*?-->|<!\[CDATA\[[^]*?\]\]>|<[?!][^>]*>|<(?:"[^"]*"|'[^']*'|[^>"'])*>|[^<]+/g,
  )) {
    const isStart = /^<[^/!?]/.test(piece);
    const value = (name) => isStart && piece.match(new RegExp(`\\s${name}\\s*=\\s*["'](?:[^"']*:)?([^"']*)`))?.[1];
    const own = /^<[^\s>]*BPMN(Shape|Edge)/.test(piece) ? value('bpmnElement') : !open.at(-1).isPart && value('id');
    const key = own || open.at(-1).key;
    // The root may have to declare the namespace of something new.
    const kept = isStart && open.length === 1 ? piece.replace(/\sxmlns:(di|dc|bpmndi)="[^"]*"/g, '') : piece;
    texts.set(key, (texts.get(key) ?? '') + (piece.trim() && kept));
    if (isStart && !piece.endsWith('/>'))
      open.push({ key, isPart: open.at(-1).isPart || /^<[^\s>]*(extensionElements|BPMNShape|BPMNEdge)/.test(piece) });
    else if (piece.startsWith('</')) open.pop();
  }
  return texts;
}

test(
  'on files from all tools, all is shown or explained, and untouched elements keep their bytes',
  { skip: !CORPUS },
  async (context) => {
    const counts = { whole: 0, explained: 0, refused: 0, edited: 0, failedInBpmnJs: 0 };
    for (const path of sample()) {
      await context.test(path, async () => {
        const { warnings, refusal } = await open(readFileSync(join(CORPUS, path))).catch(({ message }) => ({
          refusal: message,
        }));
        if (refusal) {
          assert.match(refusal, /BpmnError: .{20}/);
          return void counts.refused++;
        }
        const unshown = await inPage(
          `const drawn = new DOMParser().parseFromString((await assist.diagram()).xml(), 'text/xml').querySelectorAll('BPMNDiagram');
         const shown = [...drawn].find((it) => it.id === assist.shownDiagram()) ?? drawn[0];
         const ids = [...shown.querySelectorAll('BPMNShape, BPMNEdge')].map((it) => it.getAttribute('bpmnElement')?.split(':').at(-1).trim());
         return ids.filter((id) => id && !registry.get(id));`,
        );
        assert.deepEqual(
          unshown.filter((id) => !warnings.join().includes(id)),
          [],
        );
        counts[unshown.length > 0 ? 'explained' : 'whole']++;

        const before = await inPage('return (await assist.diagram()).xml()');
        const touched = await inPage(
          `const tasks = registry.filter((it) => it.businessObject.$instanceOf('bpmn:Task') && it.parent && !it.hidden);
         if (tasks.length === 0) return;
         const [dragged, named, retyped] = [0, 0.5, 0.99].map((share) => tasks[Math.floor(share * tasks.length)]);
         // An element counts as touched if bpmn-js itself has changed what it is, where it is, or what it holds or connects.
         const facts = () => new Map(registry.getAll().map(({ id, type, x, y, width, height, waypoints, businessObject: it }) => [id, JSON.stringify(
           [type, it.name, x, y, width, height, waypoints?.map(({ x, y }) => [x, y]), ...[it.flowNodeRef, it.incoming, it.outgoing].map((list) => list?.map(({ id }) => id).sort())])]));
         const [old, parts] = [facts(), []];
         JSON.stringify(retyped.businessObject, (key, value) => (key === 'id' && parts.push(value), value));
         modeling.moveElements([dragged], { x: 10, y: 10 });
         modeling.updateLabel(named, 'By hand');
         modeler.get('bpmnReplace').replaceElement(retyped, { type: retyped.type === 'bpmn:UserTask' ? 'bpmn:ManualTask' : 'bpmn:UserTask' });
         const now = facts();
         return [...parts, ...[...old.keys()].filter((id) => old.get(id) !== now.get(id)).map((id) => id.replace(/_label$/, ''))];`,
        ).catch(async (error) => {
          // bpmn-js cannot move a node that is drawn outside every pool, and its command stack is dead after that.
          await load();
          assert.match(error.message, /\n\s*at BpmnUpdater\.updateSemanticParent/);
          counts.failedInBpmnJs++;
        });
        if (!touched) return;
        const after = ownTexts(await inPage('return (await assist.diagram()).xml()'));
        const changed = [...ownTexts(before)].filter(([id, own]) => after.get(id) !== own && !touched.includes(id));
        assert.deepEqual(
          changed.map(([id]) => [id, after.get(id)]),
          changed,
        );
        await assertFaithful();
        counts.edited++;
      });
    }
    context.diagnostic(JSON.stringify(counts));
  },
);
