// The canvas and what stands beside it: pictures, Tidy, problems and the agentic form.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { definitions, diagramXml, drawn, shapeXml, TWO_DIAGRAMS } from './modeler-fixtures.js';
import { eventually, modelerPages } from './modeler-page.js';

const { openModeler } = await modelerPages();

/** A collapsed sub-process whose task `inner` has no label, and so a warning. */
const NESTED = definitions(`<process id="work">
    <subProcess id="box" name="Box"><task id="inner"/></subProcess><task id="outer" name="Outer"/>
  </process>
  ${diagramXml('Top', 'work', shapeXml('box', 100, 100, 100, 80, 'isExpanded="false"'), shapeXml('outer', 900, 100))}
  ${diagramXml('Inside', 'box', shapeXml('inner', 100, 100))}`);

const AGENTS = drawn({
  lanes: [{ type: 'lane', id: 'agent', label: 'Agent', agentic: { trust: 50 } }],
  process: [
    { type: 'startEvent', label: 'Start', lane_id: 'agent' },
    {
      ...{ type: 'parallelGateway', id: 'split', join_id: 'merge' },
      agentic: { collaboration: 'voting', strategy: 'majority', trust: 50 },
      branches: [{ path: [{ type: 'task', label: 'One' }] }, { path: [{ type: 'task', label: 'Other' }] }],
    },
    { type: 'endEvent', label: 'End' },
  ],
});

test('a picture is of the diagram on the canvas', async (context) => {
  const { page, button, shape, open, download } = await openModeler(context);
  async function assertPictures(shown, hidden) {
    const svg = (await download('SVG')).bytes.toString();
    assert.ok(svg.includes(`data-element-id="${shown}"`) && !svg.includes(`data-element-id="${hidden}"`), svg);
    const pngWidth = (await download('PNG')).bytes.readUInt32BE(16);
    assert.equal(pngWidth, 2 * Number(svg.match(/ width="(\d+)"/)[1]));
  }
  await open('both.bpmn', TWO_DIAGRAMS);
  await assertPictures('check', 'refund');
  await page.getByLabel('Shown diagram').selectOption('Returns');
  await shape('refund').waitFor();
  await assertPictures('refund', 'check');

  await open('nested.bpmn', NESTED);
  await button('Open Box').click();
  await shape('inner').waitFor();
  await assertPictures('inner', 'outer');
});

test('Tidy lays out only the shown diagram, and fits it to the view', async (context) => {
  const { page, button, shape, open, saved, inSight } = await openModeler(context);
  const first = diagramXml('First', 'one', shapeXml('lone', 777, 555));
  const content = `<process id="one"><task id="lone"/></process>
  <process id="two"><task id="near"/><task id="far"/></process>
  ${first}
  ${diagramXml('Second', 'two', shapeXml('near', 3000, 3000), shapeXml('far', 9000, 5000))}`;
  await open('two.bpmn', definitions(content));
  await page.getByLabel('Shown diagram').selectOption('Second');
  await shape('far').waitFor();
  await button('Tidy layout').click();
  await eventually(async () => assert.ok((await shape('far').boundingBox()).width >= 100));
  for (const id of ['near', 'far']) await inSight(shape(id));
  const file = await saved();
  assert.ok(file.includes(first) && !file.includes('9000'), file);
});

test('a double click applies a fix once', async (context) => {
  const { page, button, open, saved } = await openModeler(context);
  const file = drawn([
    { type: 'startEvent', label: 'Start' },
    { type: 'task', label: 'Work' },
  ]);
  await open('open-ended.bpmn', file);
  await button(/^Fix: .*end event/).dblclick();
  await eventually(async () => assert.equal(await button(/^Fix: .*end event/).count(), 0));
  assert.equal((await saved()).match(/<bpmn:endEvent /g).length, 1);
  await button('Undo').click();
  assert.equal(await saved(), file);
  assert.deepEqual(await page.locator('#log .error').allTextContents(), []);
});

test('a problem leads to its element in another diagram, or inside a collapsed sub-process', async (context) => {
  const { page, button, shape, open, inSight } = await openModeler(context);
  const selected = (id) => page.locator(`#canvas .selected[data-element-id="${id}"]`);
  await open('both.bpmn', TWO_DIAGRAMS);
  await shape('ship').click();
  await page.keyboard.press('Shift+ArrowDown');
  await button(/refund.* has no label/).click();
  await inSight(selected('refund'));
  await eventually(async () => assert.equal(await page.getByLabel('Shown diagram').inputValue(), 'Returns'));
  assert.ok(await button('Undo').isEnabled());

  await open('nested.bpmn', NESTED);
  await page.locator('[data-container-id="box"] .assist-badge[title*="has no label"]').waitFor();
  await button(/inner.* has no label/).click();
  await inSight(selected('inner'));
});

test('the agentic form keeps what is typed at an ordinary pace, and Ctrl+S saves it', async (context) => {
  const { page, shape, open, saved } = await openModeler(context);
  await open('agents.bpmn', AGENTS);
  await shape('agent').click({ position: { x: 15, y: 15 }, force: true });
  for (const [delay, role, trust] of [
    [40, 'manager', '72'],
    [150, 'worker', '35'],
  ]) {
    await page.getByRole('textbox', { name: 'Role' }).focus();
    await page.keyboard.press('Control+a');
    await page.keyboard.type(role, { delay });
    await page.keyboard.press('Tab', { delay });
    await page.keyboard.type(trust, { delay });
    const file = await saved();
    assert.match(file, new RegExp(`trustScore="${trust}"`));
    assert.match(file, new RegExp(`"${role}"`));
    assert.equal(await page.getByLabel('Trust, 0 to 100').inputValue(), trust);
  }
});

test("an agent's lane among several pools asks to select one", async (context) => {
  const { button, open, said, saved } = await openModeler(context);
  const pool = (label) => ({ type: 'pool', label, process: [{ type: 'task', label: `Work of ${label}` }] });
  const file = drawn([pool('Shop'), pool('Bank')]);
  await open('pools.bpmn', file);
  await button('Add an agent, as a lane').click();
  await said('error', /select a pool/i);
  assert.equal(await saved(), file);
});

test("a merge follows its split's mode", async (context) => {
  const { page, shape, open, saved } = await openModeler(context);
  await open('agents.bpmn', AGENTS);
  await shape('split').click();
  await page.getByRole('combobox', { name: 'Collaboration' }).selectOption('debate');
  await eventually(async () => assert.equal((await saved()).match(/collaborationMode="debate"/g)?.length, 2));
  await page.locator('.assist-marker', { hasText: /^d$/ }).first().waitFor();
  assert.doesNotMatch(await page.locator('#problems').textContent(), /voting|debate/);
});
