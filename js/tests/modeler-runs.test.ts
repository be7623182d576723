// Stepping, a problem's run and an event log on the modeler's canvas.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { eventually, modelerPages } from './modeler-page.js';
import { example, ORDER, ROOT } from './support.js';

const { openModeler } = await modelerPages();
const LOG = example('order-log.csv');

const marked = (page, name) =>
  page.locator(`#canvas .djs-element.${name}`).evaluateAll((all) => all.map((it) => it.dataset.elementId).sort());

test('a run is taken by hand with the keyboard, taken back, and ended by an edit', async (context) => {
  const { page, button, open, shape, saved, shot } = await openModeler(context);
  await open('order.bpmn', ORDER);
  await button('Step through').click();
  for (const move of ['"Order received"', '"Check credit"', '"Credit good?" takes "yes"']) {
    await page.locator('.assist-move:focus', { hasText: move }).waitFor();
    await page.keyboard.press('Enter');
  }
  await eventually(async () => assert.deepEqual(await marked(page, 'assist-next'), ['pack']));
  assert.equal(await page.locator('.assist-token').count(), 1);
  await shot('stepping');

  await button('Take back').click();
  for (const move of ['"Credit good?" takes "no"', '"Decline order"', '"Order declined"']) await button(move).click();
  await page.getByText('The run has ended.').waitFor();
  assert.equal(await saved(), ORDER.toString());

  await shape('ship').click();
  await page.keyboard.press('ArrowUp');
  await page.locator('.assist-run').waitFor({ state: 'detached' });
  assert.deepEqual(await marked(page, 'assist-passed'), []);
});

test("a deadlock's run is played up to the join", async (context) => {
  const { page, button, open, shot } = await openModeler(context);
  await open('deadlock.bpmn', readFileSync(join(ROOT, 'bpmn/tests/cases/validate-deadlock.bpmn')));
  await button('Play the run').first().click();
  await page.locator('.assist-current').first().waitFor({ state: 'attached' });
  const message = await page.locator('#problems .message').first().textContent();
  await page.locator('.assist-run', { hasText: message }).waitFor();
  assert.equal((await marked(page, 'assist-deviating')).length, 1);
  await shot('played');
  await page.keyboard.press('Escape');
  await page.locator('.assist-run').waitFor({ state: 'detached' });
});

test('a dropped log is painted, and one that cannot be read is named', async (context) => {
  const { page, open, shot } = await openModeler(context);
  await open('order.bpmn', ORDER);
  await page.locator('#canvas .djs-container').evaluate(
    (container, bytes) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], 'orders.csv.gz'));
      container.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    },
    [...gzipSync(LOG)],
  );
  await page.getByText('orders.csv.gz: 34 of 40 cases fit').waitFor();
  assert.deepEqual(await marked(page, 'assist-deviating'), ['check', 'pack']);
  await page.locator('.assist-caption', { hasText: '3 skipped' }).waitFor();
  await shot('painted');

  const cutOff = { name: 'cut.csv', mimeType: 'text/csv', buffer: LOG.subarray(0, LOG.indexOf('\n') + 12) };
  await page.locator('#event-log').setInputFiles(cutOff);
  await page.getByText(/cut.csv was not painted: line 2: .*cut off/).waitFor();
  assert.equal(await page.locator('.assist-caption').count(), 0);
});
