import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { BPMN, browser, CORPUS, example, listening, NOTIFY, ORDER, ROOT } from './support.js';

const bundle = await build({
  entryPoints: [join(ROOT, 'js/tests/host.ts')],
  bundle: true,
  format: 'esm',
  write: false,
});
const files = {
  '/': `<div id="live" style="height:600px"></div><div id="fresh" style="height:600px"></div>
    <script type="module" src="host.js"></script>`,
  '/host.js': bundle.outputFiles[0].text,
  '/bpmn.wasm': readFileSync(join(ROOT, 'js/wasm/dist/bpmn.wasm')),
};
const url = await listening((request, response) =>
  response
    .writeHead(200, { 'Content-Type': request.url === '/' ? 'text/html' : 'text/javascript' })
    .end(files[request.url]),
);
const page = await (await browser()).newPage();
await page.goto(url);
await page.waitForFunction('window.picture');

/** Runs the body of an async function in the page. */
const inPage = (body, given?) =>
  page.evaluate(`(async (given, assist, stack, registry) => { ${body} })(${JSON.stringify(given)},
      ...['assist', 'commandStack', 'elementRegistry'].map((name) => modeler.get(name)))`);
const open = (bytes) => inPage('await assist.open(new Uint8Array(given))', [...bytes]);
// bpmn-js writes down the place of any label that it redraws. The canvas shows whether that is the same.
const ownXml = async () =>
  (await inPage('return (await modeler.saveXML({ format: true })).xml')).replace(
    /<\w+:BPMNLabel[^>]*?(\/>|>[^]*?<\/\w+:BPMNLabel>)/g,
    '',
  );
const state = async () => ({
  canvas: await inPage('return picture(modeler)'),
  xml: (await ownXml()).split(/\s*\n\s*/),
});
const saved = async () => Buffer.from(await inPage('return [...(await assist.diagram()).bytes()]'));

/** The live canvas ends up as a fresh import of the command's result would, and one undo restores it. */
async function assertMirrored(bytes, batch) {
  await open(bytes);
  const [before, file] = [await state(), await saved()];
  const expected = execFileSync(
    'sh',
    ['-c', '"$0" apply - --ops /dev/fd/3 -o - 3<<EOF\n$1\nEOF', BPMN, JSON.stringify(batch)],
    { input: file, stdio: 'pipe' },
  );
  await inPage('await assist.apply(given)', batch);
  const wanted = await inPage('await fresh.get("assist").open(new Uint8Array(given)); return picture(fresh)', [
    ...expected,
  ]);
  assert.deepEqual((await state()).canvas, wanted);
  assert.deepEqual(await saved(), expected);
  assert.equal(await inPage('stack.undo(); return stack.canUndo()'), false);
  assert.deepEqual([await state(), await saved()], [before, file]);
  assert.deepEqual(await inPage('stack.redo(); return picture(modeler)'), wanted);
}

const operation = (name, words) => ({ function: name, arguments: words });
const BATCHES = {
  'an insertion': [ORDER, NOTIFY],
  'a deletion and a retype': [
    ORDER,
    [
      operation('delete_element', { element_id: 'pack' }),
      operation('update_element', { new_element: { id: 'check', type: 'userTask' } }),
    ],
  ],
  'a new id': [ORDER, [operation('rename_id', { element_id: 'check', new_id: 'vet' })]],
  'a boundary event': [
    ORDER,
    [
      operation('attach_event', {
        host_id: 'ship',
        event: { label: 'Late', timer: { type: 'duration', value: 'P1D' } },
      }),
    ],
  ],
  'a sub-process': [ORDER, [operation('extract_subprocess', { first_id: 'pack', last_id: 'ship', label: 'Packing' })]],
  'a first pool': [example('article.bpmn'), [operation('add_element', { element: { type: 'pool', label: 'Reader' } })]],
  'a lane': [
    example('agentic/bug-triage.bpmn'),
    [
      operation('add_element', { element: { type: 'lane', id: 'qa', label: 'QA' }, after_id: 'user' }),
      operation('move_to_lane', { element_ids: ['validate'], lane_id: 'qa' }),
    ],
  ],
};
for (const [name, [bytes, batch]] of Object.entries(BATCHES)) {
  test(`${name} is mirrored as one step`, () => assertMirrored(bytes, batch));
}

test('the request batches are mirrored as one step each', { skip: !CORPUS }, async (context) => {
  for (const { id, file, batch } of readFileSync(join(ROOT, 'testdata/request-batches.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))) {
    await context.test(id, () => assertMirrored(readFileSync(join(CORPUS, file)), batch));
  }
});

test('selection, viewport and the elements themselves stay', async () => {
  await open(ORDER);
  const kept = await inPage(
    `const [canvas, selection, ship] = [modeler.get('canvas'), modeler.get('selection'), registry.get('ship')];
     canvas.zoom(1.5); canvas.scroll({ dx: -40, dy: 25 }); selection.select(ship);
     const view = () => ['x', 'y', 'scale'].map((key) => canvas.viewbox()[key]).join();
     const before = view();
     await assist.apply(given);
     return [view() === before, selection.get()[0] === ship, registry.get('ship') === ship];`,
    NOTIFY,
  );
  assert.deepEqual(kept, [true, true, true]);
});

test('manual edits are seen, and undoing all gives the first bytes back', async () => {
  await open(ORDER);
  const before = await state();
  await inPage(
    "modeler.get('modeling').updateLabel(registry.get('check'), 'By hand'); await assist.apply(given)",
    NOTIFY,
  );
  await inPage("modeler.get('modeling').moveElements([registry.get('check')], { x: 0, y: 10 })");
  assert.match((await saved()).toString(), /^(?=[^]*By hand)(?=[^]*Notify sales)/);
  await inPage('stack.undo(); stack.undo(); stack.undo()');
  assert.deepEqual([(await state()).xml, await saved()], [before.xml, ORDER]);
});

test('a refused edit changes nothing', async () => {
  await open(ORDER);
  const refusal = await inPage('return assist.apply(given).catch((error) => [error.kind, stack.canUndo()])', [
    operation('delete_element', { element_id: 'nobody' }),
  ]);
  assert.deepEqual(refusal, ['refused', false]);
});

test('a file that cannot be shown leaves the earlier one on the canvas', async () => {
  await open(ORDER);
  await inPage('await assist.apply(given)', NOTIFY);
  const before = [await inPage('return picture(modeler)'), await saved()];
  const empty = '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" id="d" targetNamespace="x"/>';
  await assert.rejects(open(Buffer.from(empty)), /no diagram/);
  assert.deepEqual([await inPage('return picture(modeler)'), await saved()], before);
});

test('drill-down buttons and breadcrumbs follow an edit', async () => {
  const apply = (name, words) => inPage('await assist.apply(given, { allowProblems: true })', [operation(name, words)]);
  const buttons = () => page.locator('#live .bjs-drilldown').evaluateAll((all) => all.map((it) => it.className));
  await open(ORDER);
  await apply('add_element', { element: { type: 'subProcess', id: 'sub', label: 'Old' }, after_id: 'check' });
  assert.deepEqual(await buttons(), ['bjs-drilldown bjs-drilldown-empty']);
  // bpmn-js now writes the file, with a plane for the contents.
  await inPage("modeler.get('modeling').moveElements([registry.get('sub')], { x: 0, y: 10 })");
  await apply('add_element', { element: { type: 'task', id: 'inner' }, parent_id: 'sub' });
  assert.deepEqual(await buttons(), ['bjs-drilldown']);
  await apply('delete_element', { element_id: 'sub' });
  assert.deepEqual(await buttons(), []);
  await inPage('stack.undo()');
  await page.locator('#live .bjs-drilldown').dispatchEvent('click');
  await inPage(
    "modeler.get('canvas').scroll({ dx: 40, dy: 0 }); modeler.get('selection').select(registry.get('inner'))",
  );
  const view = () => inPage("return [modeler.get('canvas').viewbox().x, modeler.get('selection').get()[0]?.id]");
  const before = await view();
  await apply('update_element', { new_element: { id: 'sub', label: 'New' } });
  assert.deepEqual([await page.locator('#live .bjs-crumb').last().textContent(), await view()], ['New', before]);
});

test('agentic data survives bpmn-js, an illegal value too, and is drawn and flagged', async () => {
  await inPage(
    'await modeler.importXML(given)',
    example('agentic/bug-triage.bpmn').toString().replace('trustScore="82"', 'trustScore="high"'),
  );
  await inPage("modeler.get('modeling').moveElements([registry.get('merge')], { x: 10, y: 0 })");
  assert.match((await saved()).toString(), /role="worker" trustScore="high"[^]*mergingStrategy="leader-driven"/);
  await page.locator('#live [data-element-id="merge"] .assist-marker', { hasText: 'r-l' }).waitFor();
  assert.match(
    await page.locator('#live [data-container-id="coder1"] .assist-error').getAttribute('title'),
    /from 0 to 100/,
  );
});
