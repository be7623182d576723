import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BATCHES, fixture, hostPage, operation } from './canvas.js';
import { CORPUS, example, NOTIFY, ORDER, ROOT } from './support.js';

const { page, load, inPage, open, saved, text, state, assertMirrored } = await hostPage();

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

test('a file that cannot be shown leaves the earlier one on the canvas, with its undo history', async () => {
  await open(ORDER);
  await inPage('await assist.apply(given)', NOTIFY);
  const before = [await inPage('return picture(modeler)'), await saved()];
  const empty = '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" id="d" targetNamespace="x"/>';
  await assert.rejects(open(Buffer.from(empty)), /no diagram/);
  await assert.rejects(open(fixture('choreography.bpmn')), /it is a choreography/);
  await assert.rejects(
    open(ORDER.toString().replace(/ (id|bpmnElement)="(?!Process|order)/g, '$&1')),
    /cannot show this file/,
  );
  assert.deepEqual([await inPage('return picture(modeler)'), await saved()], before);
  await inPage('stack.undo()');
  assert.deepEqual(await saved(), ORDER);
});

test('drill-down buttons and breadcrumbs follow an edit', async () => {
  const apply = (name, words) => inPage('await assist.apply(given, { allowProblems: true })', [operation(name, words)]);
  const buttons = () => page.locator('#live .bjs-drilldown').evaluateAll((all) => all.map((it) => it.className));
  await open(ORDER);
  await apply('add_element', { element: { type: 'subProcess', id: 'sub', label: 'Old' }, after_id: 'check' });
  assert.deepEqual(await buttons(), ['bjs-drilldown bjs-drilldown-empty']);
  // This puts the plane for the contents into the file.
  await inPage("modeling.createShape({ type: 'bpmn:TextAnnotation' }, { x: 0, y: 0 }, registry.get('sub_plane'))");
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

test('business objects and their parts stay the same objects, through a new id too', async () => {
  await open(fixture('camunda8.bpmn'));
  const same = await inPage(
    `const objects = () => registry.getAll().filter(({ id }) => !id.startsWith('end')).flatMap(({ businessObject: it, di }) =>
       [it, di, di.bounds, it.extensionElements, ...(it.extensionElements?.values ?? [])]).concat(modeler.getDefinitions());
     const [before, pay] = [objects(), registry.get('pay')];
     await assist.apply(given);
     const after = new Set(objects());
     return [before.filter((it) => !after.has(it)).map((it) => it.$type), registry.get('charge') === pay, pay.businessObject.name];`,
    [
      operation('update_element', { new_element: { id: 'pay', label: 'Charge' } }),
      operation('rename_id', { element_id: 'pay', new_id: 'charge' }),
      operation('add_element', { element: { type: 'task', label: 'Log' }, after_id: 'start' }),
    ],
  );
  assert.deepEqual(same, [[], true, 'Charge']);
});

test('a file with prefixed references, or in another encoding, is shown without a warning', async () => {
  const prefixed = ORDER.toString()
    .replace(/bpmnElement="/g, '$&own:')
    .replace('<definitions', '$& xmlns:own="urn:own"')
    .replace('<bpmn:definitions', '$& xmlns:own="urn:own"');
  await open(ORDER);
  const wanted = await inPage('return picture(modeler)');
  for (const file of [prefixed, ORDER.toString().replace('UTF-8', 'ISO-8859-1')]) {
    assert.deepEqual([await open(file), await inPage('return picture(modeler)')], [{ warnings: [] }, wanted]);
    await inPage("modeling.updateLabel(registry.get('check'), 'Vet')");
    assert.equal(await text(), file.replace('Check credit', 'Vet'));
  }
});

test('flows without ids are drawn', async () => {
  const flow = (from, to) => `<sequenceFlow sourceRef="${from}" targetRef="${to}"/>`;
  await open(`<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="p">
    <startEvent id="a"/><task id="b"/><endEvent id="c"/>${flow('a', 'b')}${flow('b', 'c')}</process></definitions>`);
  assert.equal(await page.locator('#live .djs-connection').count(), 2);
});

test('an element is revealed in another diagram or in a sub-process, and the undo history stays', async () => {
  await open(fixture('two-diagrams.bpmn'));
  const first = await saved();
  await page.locator('#live [data-container-id="sub"] .assist-badge').waitFor();
  const reveal = (id) =>
    inPage("return [await assist.reveal(given), assist.shownDiagram(), modeler.get('selection').get()[0]?.id]", id);
  assert.deepEqual(await reveal('other'), [true, 'second', 'other']);
  await inPage("modeling.updateLabel(registry.get('other'), 'By hand')");
  assert.deepEqual(await reveal('inner'), [true, 'sub', 'inner']);
  assert.equal((await reveal('nobody'))[0], false);
  assert.equal(await text(), first.toString().replace('Other', 'By hand'));
  await inPage('while (stack.canUndo()) stack.undo()');
  assert.deepEqual([await saved(), await inPage('return assist.shownDiagram()')], [first, 'second']);
});

test('an edit by hand on a plane that bpmn-js made up goes to where the file has the shapes', async () => {
  const file = fixture('two-diagrams.bpmn').toString();
  await open(file);
  await inPage("await assist.reveal('inner'); modeling.moveElements([registry.get('inner')], { x: 50, y: 0 })");
  assert.equal(await text(), file.replace('x="900" y="700"', 'x="950" y="700"'));
  await open(file.replace(' isExpanded="false"', ''));
  assert.equal(await inPage("return registry.get('inner').parent.id"), 'sub');
});

test("the agentic form keeps what is typed while an earlier field is saved, and a split's merge follows its mode", async () => {
  await open(example('agentic/bug-triage.bpmn'));
  const select = (id) => inPage("modeler.get('selection').select(registry.get(given))", id);
  await select('coder1');
  await page.locator('#live [name=role]').press('Control+a');
  await page.keyboard.type('critic');
  await inPage(
    "window.checked = new Promise((resolve) => modeler.get('eventBus').once('assist.edited', () => void modeler.get('eventBus').once('assist.checked', () => void setTimeout(resolve, 50))))",
  );
  await page.keyboard.press('Tab');
  await page.keyboard.type('7');
  await inPage('await checked');
  await page.keyboard.type('2');
  await page.keyboard.press('Tab');
  assert.match(await text(), /role="critic" trustScore="72"/);
  await select('split');
  await page.locator('#live [name=collaboration]').selectOption('competition');
  assert.match(await text(), /"merging" collaborationMode="competition" mergingStrategy="fastest"/);
});

test('a policy is typed at its merge, and a faulty one is kept and flagged with its line', async () => {
  await open(example('agentic/bug-triage.bpmn'));
  await inPage("modeler.get('selection').select(registry.get('merge'))");
  const policy = `Scopes: Tasks: merge
Participants: Individuals: Maintainer
LeaderDrivenPolicy Pick { Scope: merge DecisionType as BooleanDecision Participant list: Maintainer }`;
  const flag = page.locator('#live [data-container-id="merge"] [title*="line 3"]');
  for (const [typed, state] of [
    [policy.replace('list: Maintainer', 'list: Nobody'), 'visible'],
    [policy, 'detached'],
  ]) {
    await page.locator('#live [name=governance]').press('Control+a');
    await page.keyboard.type(typed);
    await page.keyboard.press('Tab');
    await flag.waitFor({ state });
    assert.ok((await text()).includes(typed));
  }
});

test("with several pools and none selected, adding an agent's lane asks for a pool", async () => {
  await open(example('article.bpmn'));
  const pool = { type: 'pool', label: 'Reader', process: [{ type: 'task', id: 'read', label: 'Read' }] };
  await inPage('errors.length = 0; await assist.apply(given, { allowProblems: true })', [
    operation('add_element', { element: pool }),
  ]);
  const add = () => page.locator('#live [data-action="agentic.lane"]').dispatchEvent('click');
  await add();
  await page.waitForFunction('errors.length');
  assert.match((await inPage('return errors'))[0], /Select a pool/);
  await inPage("modeler.get('selection').select(registry.get('read'))");
  await add();
  assert.match(await text(), /name="Agent"/);
});

test('without agenticModdle there are no agentic parts, and the edits alone add nothing to the page', async () => {
  const parts = (selector) => page.locator('#live').locator(selector).count();
  for (const [query, badges] of [
    ['agentic=no', 1],
    ['modules=edits&wasm=small', 0],
  ]) {
    await load(query);
    await inPage("window.checked = new Promise((resolve) => modeler.on('assist.checked', 1, () => void resolve())); 0");
    await open(ORDER.toString().replace(' name="Check credit"', ''));
    await inPage('await checked; await assist.apply(given)', NOTIFY);
    assert.deepEqual(
      [await parts('[data-action^=agentic], .assist-properties'), await parts('.assist-badge')],
      [0, badges],
    );
    assert.match(await text(), /Notify sales/);
  }
  await load();
});
