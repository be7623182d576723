// The modeler from end to end. The files beside this one each test one topic.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { edit, PIXEL, rename, TWO_DIAGRAMS } from './modeler-fixtures.js';
import { eventually, KEY, modelerPages } from './modeler-page.js';
import { BPMN, NOTIFY, ORDER, ROOT } from './support.js';

const { model, holdReplies, openModeler } = await modelerPages();

const CLAIM = {
  process: [
    { type: 'startEvent', id: 'filed', label: 'Claim filed' },
    { type: 'userTask', id: 'check', label: 'Check claim' },
    {
      ...{ type: 'exclusiveGateway', id: 'covered', label: 'Covered?', has_join: true },
      branches: [
        { condition: 'yes', path: [{ type: 'serviceTask', id: 'pay', label: 'Pay claim' }] },
        { condition: 'no', path: [{ type: 'sendTask', id: 'refuse', label: 'Send refusal' }] },
      ],
    },
    { type: 'endEvent', id: 'closed', label: 'Claim closed' },
  ],
};

test('create, chat, drag, undo, fix a deadlock, place an agentic gateway, download and reload', async (context) => {
  const { page, button, shape, shot, ask, download, editLabel, typeInto } = await openModeler(context);
  await shot('0-empty');
  await ask('A clerk checks a claim. If it is covered we pay, and else we send a refusal.', {
    action: 'create',
    outline: CLAIM,
    message: 'Here is the claim process.',
  });
  await button('Accept').click();
  await shape('pay').waitFor();
  await shot('1-created');

  await ask(
    'Archive the claim before it is closed.',
    edit('I added a step before the end.', 'add_element', {
      element: { type: 'task', id: 'archive', label: 'Archive claim' },
      before_id: 'closed',
    }),
  );
  await page
    .locator('#differences')
    .getByText(/added task "Archive claim"/)
    .waitFor();
  await shot('2-proposal');
  await page.keyboard.type('and then');
  assert.equal(await page.getByLabel('Request').inputValue(), 'and then');
  await button('Accept').click();
  await shape('archive').waitFor();
  await button('Fit').click();

  const from = await shape('refuse').boundingBox();
  await page.mouse.move(from.x + 50, from.y + 40);
  await page.mouse.down();
  await page.mouse.move(from.x + 50, from.y + 140, { steps: 8 });
  await page.mouse.up();
  await editLabel('refuse');
  await page.keyboard.press('Control+A');
  await page.keyboard.type('Write refusal\n');
  const dragged = await shape('refuse').getAttribute('transform');
  assert.ok((await shape('refuse').boundingBox()).y > from.y + 80);
  await shot('3-dragged');

  await ask(
    'Call the payment step Transfer money.',
    edit('Renamed.', 'update_element', { new_element: { id: 'pay', label: 'Transfer money' } }),
  );
  await button('Accept').click();
  await shape('pay').getByText('Transfer').waitFor();
  assert.match(model.requests.at(-1).body, /Write refusal[^]*changed the diagram by hand/);
  assert.equal(await shape('refuse').getAttribute('transform'), dragged);
  await shot('4-chatted-again');

  await page.keyboard.press('Control+Z');
  await shape('pay').getByText('Pay claim').waitFor();
  await shape('refuse').getByText('Write refusal').waitFor();
  await shot('5-undone');

  await shape('covered-join').click();
  await page.locator('.djs-context-pad [data-action="replace"]').click();
  await page.locator('.djs-popup [data-id="replace-with-parallel-gateway"]').click();
  await page.locator('.assist-badge.assist-error').waitFor();
  await shot('6-deadlock');
  await button(/^Fix: make .* exclusive/).click();
  await page.locator('.assist-badge.assist-error').waitFor({ state: 'detached' });
  await shot('7-fixed');

  await button('Diverging agentic gateway').click();
  await page.mouse.move(400, 600, { steps: 4 });
  await page.mouse.click(420, 620);
  await page.keyboard.press('Escape');
  await page.getByRole('combobox', { name: 'Collaboration' }).selectOption('debate');
  await page.locator('.assist-marker', { hasText: /^d$/ }).waitFor();
  await typeInto(page.getByLabel('Trust, 0 to 100'), '80');
  await page.keyboard.press('Tab');
  await page.locator('.assist-marker', { hasText: '80' }).waitFor();
  await shot('8-agentic');

  const [bpmn, svg, png] = [await download('BPMN'), await download('SVG'), await download('PNG')];
  assert.deepEqual([bpmn.name, svg.name, png.name], ['diagram.bpmn', 'diagram.svg', 'diagram.png']);
  assert.match(
    execFileSync(BPMN, ['show', '-'], { input: bpmn.bytes }).toString(),
    /Write refusal[^]*Archive claim[^]*agentic\(collaboration=debate trust=80\)/,
  );
  assert.match(svg.bytes.toString(), /data-marker="agentic"/);
  assert.ok(png.bytes.toString('latin1', 1, 4) === 'PNG' && png.bytes.length > 10_000);

  await page.reload();
  await page.getByText('I added a step before the end.').waitFor();
  assert.deepEqual((await download('BPMN')).bytes, bpmn.bytes);
  await button('Tidy layout').click();
  await page.locator('#undo:enabled').waitFor();
  await shot('9-reloaded-and-tidied');
});

test('a file that is changed only through chat keeps all its other bytes', async (context) => {
  const { page, button, ask, choose, open, download, shot, typeInto } = await openModeler(context);
  await open('order.bpmn', ORDER);
  await ask('Drop this one.', edit('Gone.', 'delete_element', { element_id: 'pack' }));
  await button('Accept').waitFor();
  await page.keyboard.press('Escape');
  await page.getByText('Dropped.').waitFor();
  await ask('Notify sales.', { action: 'edit', operations: NOTIFY });
  await button('Accept').click();
  await page.getByText('Accepted.').waitFor();
  const words = ['apply', '-', '--ops', join(ROOT, 'examples/notify-sales.json'), '-o', '-'];
  assert.deepEqual((await download('BPMN')).bytes, execFileSync(BPMN, words, { input: ORDER, stdio: 'pipe' }));

  await choose('broken.bpmn', '<definitions');
  await page.locator('#log .error', { hasText: 'cut off' }).waitFor();
  assert.equal(await page.locator('#name').textContent(), 'order.bpmn');
  await open('triage.bpmn', readFileSync(join(ROOT, 'examples/agentic/bug-triage.bpmn')));
  await button('Add an agent, as a lane').click();
  await page.locator('.assist-marker', { hasText: /^w$/ }).nth(2).waitFor();
  assert.ok((await page.locator('.djs-element.selected .djs-visual').boundingBox()).x > 120);
  await typeInto(page.getByLabel('Trust, 0 to 100'), '150');
  await page.keyboard.press('Tab');
  await page.getByText('The trust must be a whole number from 0 to 100.').waitFor();
  await shot('triage');
  await page.getByLabel('Agentic', { exact: true }).press('Control+Z');
  await page.locator('#redo:enabled').waitFor();
});

test('each tab keeps its own work, an accepted edit and an interrupted request too', async (context) => {
  const { page, button, shape, ask, open } = await openModeler(context);
  await open('order.bpmn', ORDER);
  await shape('check').waitFor();
  const release = holdReplies();
  await ask('Call it Vet.', rename('check', 'Vet'));
  await page.locator('#log .assistant').waitFor();
  await page.reload();
  await page.getByText('This request was interrupted.').waitFor();
  assert.equal(await page.getByLabel('Request').inputValue(), 'Call it Vet.');
  release();

  const second = await openModeler(context, { beside: page });
  await page.bringToFront();
  await ask('Call it Vet.', rename('check', 'Vet'));
  await button('Accept').click();
  await page.getByText('Accepted.').waitFor();
  await page.reload();
  await shape('check').getByText('Vet').waitFor();
  assert.deepEqual((await second.download('BPMN')).bytes, ORDER);
  await page.reload();
  await shape('check').getByText('Vet').waitFor();
  await page.close();
  await (await openModeler(context, { beside: second.page })).shape('check').getByText('Vet').waitFor();
});

test('the canvas can be used during a request', async (context) => {
  const { page, button, shape, ask, open, saved, editLabel } = await openModeler(context);
  await open('order.bpmn', ORDER);
  await shape('check').waitFor();
  let release = holdReplies();
  await ask('Call it Vet.', rename('check', 'Vet'));
  await shape('ship').click();
  await page.keyboard.press('Shift+ArrowDown');
  await page.keyboard.press('Escape');
  await page.locator('#undo:enabled').waitFor();
  const moved = await shape('ship').getAttribute('transform');
  release();
  await button('Accept').waitFor();
  await page.getByLabel('Request').press('Control+Z');
  await button('Accept').click();
  await shape('check').getByText('Vet').waitFor();
  assert.equal(await shape('ship').getAttribute('transform'), moved);

  await page.getByText('Accepted.').waitFor();
  release = holdReplies();
  await ask('Call it Rate.', rename('check', 'Rate'));
  await editLabel('ship');
  await page.keyboard.type('Typed');
  assert.match(await saved(), /Typed/);
  release();
  await page.locator('#log .error', { hasText: 'changed after you asked' }).waitFor();
});

test('each diagram of a file can be shown and edited', async (context) => {
  const { page, button, shape, ask, open, download } = await openModeler(context);
  await open('both.bpmn', TWO_DIAGRAMS);
  await page.getByLabel('Shown diagram').selectOption('Returns');
  await ask('Name it.', rename('refund', 'Refund'));
  await button('Accept').click();
  await shape('refund').getByText('Refund').waitFor();
  await page.getByLabel('Shown diagram').selectOption({ index: 0 });
  await shape('check').waitFor();
  assert.equal((await download('BPMN')).bytes.toString(), TWO_DIAGRAMS.replace('id="refund"', '$& name="Refund"'));
});

test('answers stream, can be cancelled, take images, and stay text', async (context) => {
  const { page, button, ask } = await openModeler(context);
  const markup = '<img src=x onerror="document.title=1"> is only text here, really';
  [model.hold, model.hungUp] = [new Promise(() => {}), 0];
  await page.locator('#images').setInputFiles({ name: 'board.png', mimeType: 'image/png', buffer: PIXEL });
  await button('Remove board.png').waitFor();
  await ask('What is this?', { action: 'answer', message: markup });
  await page.locator('#log .assistant', { hasText: '<img src=x' }).waitFor();
  assert.ok(model.requests.at(-1).body.includes(`data:image/png;base64,${PIXEL.toString('base64')}`));
  await button('Cancel').click();
  await page.getByText('Cancelled.').waitFor();
  await eventually(() => assert.equal(model.hungUp, 1));

  model.hold = undefined;
  await ask('Draw it.', { action: 'create', outline: { process: [{ type: 'task', label: markup }] }, message: markup });
  await button('Accept').click();
  await page.locator('#problems', { hasText: '<img src=x' }).waitFor();
  assert.equal(await page.locator('img[src="x"]').count(), 0);

  await ask('Again.', { status: 401, message: `the key ${KEY} is wrong` });
  await page.locator('#log .error', { hasText: 'key' }).waitFor();
  assert.equal(model.requests.at(-1).headers.authorization, `Bearer ${KEY}`);
  assert.ok(!(await page.content()).includes(KEY));
});
