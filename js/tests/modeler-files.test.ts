// Opening, leaving, keeping and downloading files.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  CAMUNDA_8,
  CHOREOGRAPHY,
  definitions,
  diagramXml,
  rename,
  shapeXml,
  TWO_DIAGRAMS,
} from './modeler-fixtures.js';
import { modelerPages } from './modeler-page.js';
import { ORDER } from './support.js';

const { openModeler } = await modelerPages();

async function renameByHand({ page, editLabel }, id, name) {
  await editLabel(id);
  await page.keyboard.press('Control+a');
  await page.keyboard.type(`${name}\n`);
}

test('a refused file is named, and leaves the work, its undo history and the proposal', async (context) => {
  const modeler = await openModeler(context);
  const { page, button, shape, open, choose, ask, said, saved } = modeler;
  await open('order.bpmn', ORDER);
  await renameByHand(modeler, 'ship', 'Post');
  await ask('Call it Vet.', rename('check', 'Vet'));
  await button('Accept').waitFor();
  const refused = {
    'cut-off.bpmn': CAMUNDA_8.slice(0, 600),
    'page.xml': '<html/>',
    'empty.bpmn': '',
    'choreography.bpmn': CHOREOGRAPHY,
  };
  for (const [name, content] of Object.entries(refused)) {
    await choose(name, content);
    await said('error', `${name} was not opened: `);
  }
  assert.equal(await page.locator('#name').textContent(), 'order.bpmn');
  assert.equal(await page.locator('.djs-container').count(), 1);
  await button('Accept').click();
  await shape('check').getByText('Vet').waitFor();
  await button('Undo').click();
  await shape('ship').getByText('Post').waitFor();
  await button('Undo').click();
  assert.equal(await saved(), ORDER.toString());
});

test('a file whose references have prefixes is shown, and keeps its drawing through an edit', async (context) => {
  const modeler = await openModeler(context);
  const content = `<process id="work"><task id="first" name="First"/><task id="second" name="Second"/></process>
  ${diagramXml('Work', 'own:work', shapeXml('own:first', 100, 100), shapeXml('own:second', 300, 100))}`;
  const file = definitions(content, 'xmlns:own="urn:test"');
  await modeler.open('prefixed.bpmn', file);
  await modeler.shape('second').waitFor();
  await renameByHand(modeler, 'first', 'Opening');
  const edited = await modeler.saved();
  assert.match(edited, /name="Opening"/);
  assert.ok(edited.includes(shapeXml('own:second', 300, 100)));
  assert.equal(edited.match(/<bpmndi:BPMNShape /g).length, 2);
});

test('a file with no drawing, and flows without ids, is drawn with its flows', async (context) => {
  const { page, button, open, shape } = await openModeler(context);
  const content = `<process id="work"><startEvent id="start"/><task id="task"/><endEvent id="end"/>
    <sequenceFlow sourceRef="start" targetRef="task"/><sequenceFlow sourceRef="task" targetRef="end"/></process>`;
  await open('undrawn.bpmn', definitions(content));
  assert.equal(await page.locator('#canvas .djs-connection').count(), 2);

  const place = await shape('task').getAttribute('transform');
  await shape('task').click();
  await page.keyboard.press('Shift+ArrowDown');
  assert.notEqual(await shape('task').getAttribute('transform'), place);
  await button('Tidy layout').click();
  await shape('task').locator(`:scope[transform="${place}"]`).waitFor();
  assert.equal(await page.locator('#canvas .djs-connection').count(), 2);
});

test('a file in ISO-8859-1 opens without a warning, and keeps its bytes', async (context) => {
  const { page, open, shape, download } = await openModeler(context);
  const text = definitions(`<process id="work"><task id="check" name="Prüfen"/></process>
  ${diagramXml('Work', 'work', shapeXml('check', 100, 100))}`);
  const file = Buffer.from(text.replace('UTF-8', 'ISO-8859-1'), 'latin1');
  await open('latin.bpmn', file);
  await shape('check').getByText('Prüfen').waitFor();
  assert.deepEqual(await page.locator('#log p').allTextContents(), []);
  assert.deepEqual((await download('BPMN')).bytes, file);
});

test('there is a way back from New, also after a reload and a second New', async (context) => {
  const modeler = await openModeler(context);
  const { page, button, shape, open, ask, said, reload } = modeler;
  await open('order.bpmn', ORDER);
  await ask('Call it Vet.', rename('check', 'Vet'));
  await button('Accept').click();
  await said('note', 'Accepted.');
  await renameByHand(modeler, 'ship', 'Post');
  await button('New').click();
  await button('Back to order.bpmn').waitFor();
  assert.equal(await shape('ship').count(), 0);

  const first = await page.locator('.djs-container').elementHandle();
  await button('New').click();
  await first.waitForElementState('hidden');
  await reload();
  await button('Back to order.bpmn').click();
  await shape('ship').getByText('Post').waitFor();
  await shape('check').getByText('Vet').waitFor();
  await said('user', 'Call it Vet.');
});

test('a reload right after an edit keeps the edit and the shown diagram', async (context) => {
  const modeler = await openModeler(context);
  const { page, shape, open, reload, editLabel } = modeler;
  await open('both.bpmn', TWO_DIAGRAMS);
  await page.getByLabel('Shown diagram').selectOption('Returns');
  await editLabel('refund');
  await page.keyboard.type('Refund');
  // Both in one task, so that no timer runs between the edit and the reload.
  await Promise.all([
    page.waitForEvent('load'),
    page.evaluate(() => {
      document.activeElement.blur();
      location.reload();
    }),
  ]);
  await shape('refund').getByText('Refund').waitFor();
  assert.equal(await page.getByLabel('Shown diagram').inputValue(), 'Returns');

  await editLabel('refund');
  await page.keyboard.press('Control+a');
  await page.keyboard.type('Unfinished');
  await reload();
  await shape('refund').getByText('Unfinished').waitFor();
});

test('work that the first release stored is taken up', async (context) => {
  const { page, shape, request, said, reload } = await openModeler(context);
  const lines = [{ who: 'user', text: 'An old request' }];
  const work = { name: 'old.bpmn', file: ORDER.toString(), lines, pending: 'Go on.', isChanged: true, time: 1 };
  await page.evaluate(async (work) => {
    const opening = indexedDB.open('keyval-store');
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const transaction = opening.result.transaction('keyval', 'readwrite');
    transaction.objectStore('keyval').put(work, 'old-tab');
    await new Promise((resolve) => (transaction.oncomplete = resolve));
  }, work);
  await page.addInitScript(() => sessionStorage.setItem('work', 'old-tab'));
  await reload();
  await shape('check').waitFor();
  await said('user', 'An old request');
  assert.equal(await request.inputValue(), 'Go on.');
});
