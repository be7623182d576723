// Proposals: how they are shown, refined and accepted.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { answer, edit, LONG, rename, TWO_DIAGRAMS } from './modeler-fixtures.js';
import { eventually, modelerPages } from './modeler-page.js';
import { NOTIFY, ORDER } from './support.js';

const { model, openModeler } = await modelerPages();

const pictured = (page, id) => page.locator(`#diff [data-element-id="${id}"]`);
const widthOf = async (locator) => (await locator.boundingBox()).width;
const listed = (page) => page.locator('#differences li').allTextContents();

test('a process that replaces the pools is on the canvas once it is accepted', async (context) => {
  const { button, shape, open, ask, said, saved, inSight } = await openModeler(context);
  await open('order.bpmn', ORDER);
  const process = [{ type: 'startEvent' }, { type: 'task', id: 'fresh', label: 'Start afresh' }, { type: 'endEvent' }];
  await ask('Start over.', { action: 'create', outline: { process } });
  await button('Accept').click();
  await said('note', 'Accepted.');
  await inSight(shape('fresh'));
  assert.doesNotMatch(await saved(), /collaboration/);
});

test('the picture starts at the change, can be read and zoomed, and the canvas follows', async (context) => {
  const { page, button, shape, open, ask, shot, inSight } = await openModeler(context);
  await open('long.bpmn', LONG);
  await ask('Call step 45 Review.', rename('step45', 'Review'));
  const task = pictured(page, 'step45');
  await task.getByText('Review').waitFor();
  await inSight(task, '#diff');
  const start = await widthOf(task);
  assert.ok(start >= 100, `the task is ${start} pixels wide`);
  await shot('proposal-large');

  await button('Zoom in').click();
  assert.ok((await widthOf(task)) > start * 1.2);
  await inSight(task, '#diff');
  await button('Before').click();
  await inSight(task.getByText('Step 45'), '#diff');
  await button('Show all').click();
  for (const id of ['start', 'end']) await inSight(pictured(page, id), '#diff');
  await button(/^renamed/).click();
  await inSight(task.getByText('Review'), '#diff');
  assert.ok((await widthOf(task)) >= 100);

  await button('Drop').click();
  await shape('start').click();
  await page.keyboard.press('Control+0');
  await page.keyboard.press('n');
  await inSight(shape('step0'));
  assert.ok((await shape('step45').boundingBox()).x > 1400);
  await ask('Call step 45 Review.', rename('step45', 'Review'));
  await button('Accept').click();
  await inSight(shape('step45'));
});

test('the canvas follows an accepted edit into another diagram', async (context) => {
  const { page, button, shape, open, ask, inSight } = await openModeler(context);
  await open('both.bpmn', TWO_DIAGRAMS);
  await ask('Name it.', rename('refund', 'Refund'));
  await button('Accept').click();
  await inSight(shape('refund').getByText('Refund'));
  await eventually(async () => assert.equal(await page.getByLabel('Shown diagram').inputValue(), 'Returns'));
});

test('warnings come first and are in sight, and a removal is shown where it was', async (context) => {
  const { page, button, open, ask, shot, inSight } = await openModeler(context);
  await open('long.bpmn', LONG);
  const removals = Array.from({ length: 12 }, (_, at) => edit('', 'delete_element', { element_id: `step${at + 30}` }));
  const unnamed = edit('', 'add_element', { element: { type: 'task' }, after_id: 'step50' });
  await ask('Shorten it.', { action: 'edit', operations: [...removals, unnamed].flatMap((it) => it.operations) });
  const first = page.locator('#differences li').first();
  assert.match(await first.textContent(), /^warning: /);
  await inSight(first, '#differences');
  await shot('proposal-warning');
  await button(/^removed task "Step 41"/).click();
  await inSight(pictured(page, 'step41'), '#diff');
  assert.equal(await button('Before').getAttribute('aria-pressed'), 'true');
});

test('a reply refines the proposal, which is then one step to undo', async (context) => {
  const { page, button, shape, open, ask, said, saved, reload } = await openModeler(context);
  await open('order.bpmn', ORDER);
  await ask('Notify sales.', { action: 'edit', operations: NOTIFY });
  const id = await page.locator('#diff [data-element-id]', { hasText: 'Notify sales' }).getAttribute('data-element-id');

  await ask('Why there?', answer('It follows the check.'));
  await said('assistant', 'It follows the check.');
  await ask('Hm.', { status: 400, message: 'no' });
  await said('error', 'HTTP 400');
  await ask('No, tell finance.', rename(id, 'Tell finance'));
  await pictured(page, id).getByText('Tell finance').waitFor();
  assert.match(model.requests.at(-1).body, new RegExp(`${id}.{0,20}Notify sales|Notify sales.{0,20}${id}`));
  assert.doesNotMatch(model.requests.at(-1).body, /did not keep/);
  const lines = await listed(page);
  assert.match(lines[0], /^added task "Tell finance"/);
  assert.doesNotMatch(lines.join(), /Notify sales/);

  await reload();
  await pictured(page, id).getByText('Tell finance').waitFor();
  assert.deepEqual(await listed(page), lines);
  await button('Accept').click();
  await shape(id).getByText('Tell finance').waitFor();
  await button('Undo').click();
  assert.equal(await saved(), ORDER.toString());
});

test('a reply can solve a warning, or take the whole proposal back', async (context) => {
  const { page, open, ask, said, saved } = await openModeler(context);
  await open('order.bpmn', ORDER);
  await ask('Add a step.', edit('', 'add_element', { element: { type: 'task', id: 'extra' }, after_id: 'ship' }));
  await page.locator('#differences .warning').waitFor();
  await ask('Name it.', rename('extra', 'Wave'));
  await page.locator('#differences .warning').waitFor({ state: 'detached' });
  await ask('Forget it.', edit('', 'delete_element', { element_id: 'extra' }));
  await said('note', 'That leaves nothing to change.');
  assert.ok(await page.locator('#proposal').isHidden());
  assert.equal(await saved(), ORDER.toString());
});

test('a narrow window has room for the canvas, a proposal and the chat', async (context) => {
  const { page, button, shape, request, open, ask, shot, inSight } = await openModeler(context, {
    width: 500,
    height: 800,
  });
  await open('order.bpmn', ORDER);
  const { width, height } = await page.locator('#canvas').boundingBox();
  assert.ok(width >= 480 && height >= 340, `the canvas has ${width} by ${height} pixels`);
  await inSight(shape('shipped'));
  await shot('narrow');
  await ask('Notify sales.', { action: 'edit', operations: NOTIFY });
  await inSight(page.locator('#diff [data-element-id]', { hasText: 'Notify sales' }), '#diff');
  for (const control of [button('Accept'), button('Send'), request]) await inSight(control, 'body');
  assert.equal((await page.locator('body').boundingBox()).height, 800);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await shot('narrow-proposal');
});
