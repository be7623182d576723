// The modeler without a pointer, and as axe-core judges it.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import axe from 'axe-core';
import { answer, CAMUNDA_7, CAMUNDA_8, edit, PIXEL } from './modeler-fixtures.js';
import { eventually, modelerPages } from './modeler-page.js';
import { BPMN, example, ORDER } from './support.js';

const { holdReplies, openModeler } = await modelerPages();

/** Returns the moves of someone who has only keys. */
function keysOn(page) {
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.id);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  /** Presses a key until `read` gives a text that starts with `wanted`. */
  async function until(key, read, wanted) {
    for (let presses = 0; !(await read()).startsWith(wanted); presses++) {
      assert.ok(presses < 60, `${key} does not lead to ${wanted}`);
      await press(key);
    }
  }
  const announced = () => page.locator('.announcer').textContent();
  // Not `:focus`, which fails once Tab has led through Firefox's own toolbar.
  const onCanvas = () => eventually(async () => assert.match(await focused(), /^Canvas/));
  return {
    press,
    focused,
    announced,
    onCanvas,
    tabTo: (name) => until('Tab', focused, name),
    select: (name) => until('n', announced, name),
    async fromPalette(name) {
      await onCanvas();
      await until('Tab', focused, 'Create');
      await until('ArrowDown', focused, name);
      await press('Enter');
    },
    async fromPad(name) {
      await onCanvas();
      await press('Enter');
      await until('ArrowRight', focused, name);
      await press('Enter');
    },
    async name(text) {
      await page.locator('.djs-direct-editing-content:focus').waitFor();
      await page.keyboard.type(`${text}\n`);
      await onCanvas();
    },
    /** Picks from the popup menu that is opening. */
    async pick(label) {
      await page.locator('.djs-popup:focus-within').waitFor();
      const current = page.locator('.djs-popup .entry.selected .djs-popup-label');
      for (let presses = 0; (await current.textContent()).trim() !== label; presses++) {
        assert.ok(presses < 60, `the menu has no ${label}`);
        await press('ArrowDown');
      }
      await press('Enter');
      await page.locator('.djs-popup').waitFor({ state: 'detached' });
    },
  };
}

const outlineOf = (input) => JSON.parse(execFileSync(BPMN, ['convert', '-', '--to', 'json', '-o', '-'], { input }));

test('Tab stops at the canvas, the palette and the context pad', async (context) => {
  const { page, open } = await openModeler(context);
  await open('order.bpmn', ORDER);
  const keys = keysOn(page);
  await keys.tabTo('Canvas');
  await keys.select('Check credit');
  await keys.tabTo('Create start event');
  await keys.press('Shift+Tab');
  await keys.tabTo('Append end event');
  await keys.press('End', 'ArrowLeft');
  assert.equal(await keys.focused(), 'Delete');
  await keys.press('Escape');
  await keys.onCanvas();
});

test('keys walk through shapes and connections, and select several', async (context) => {
  const { page, open } = await openModeler(context);
  await open('order.bpmn', ORDER);
  const keys = keysOn(page);
  await keys.tabTo('Canvas');
  const seen = new Set();
  const drawn = await page.locator('#canvas .djs-element:not([data-element-id$="_label"])').count();
  for (let step = 0; step < drawn; step++) {
    await keys.press('n');
    seen.add(await page.locator('#canvas .djs-element.selected').getAttribute('data-element-id'));
  }
  assert.equal(seen.size, drawn);

  await keys.select('Check credit');
  await keys.press('n');
  assert.equal(await keys.announced(), 'unnamed sequence flow from Check credit to Credit good?');
  await keys.press('p', 'Alt+ArrowRight', 'Alt+ArrowRight', 'Alt+ArrowDown');
  assert.equal(await keys.announced(), 'Pack goods, user task');
  await keys.press('Alt+Shift+ArrowRight');
  assert.equal(await keys.announced(), '2 elements');
  assert.ok(await page.locator('#undo').isDisabled());
});

test('a whole diagram is built with keys alone', async (context) => {
  const { page, saved, shot } = await openModeler(context);
  const keys = keysOn(page);
  await keys.tabTo('Canvas');
  await keys.fromPalette('Create start event');
  await keys.press('Enter');
  await keys.name('Claim filed');
  await keys.fromPad('Append task');
  await keys.name('Check claim');
  await keys.fromPad('Change element');
  await keys.pick('User task');

  await keys.fromPalette('Create end event');
  await shot('keyboard-placing');
  await keys.press('Shift+ArrowRight', 'Enter');
  await keys.name('Closed');
  await keys.select('Check claim');
  await keys.fromPad('Connect to other element');
  await shot('keyboard-connecting');
  await keys.pick('Closed');
  await keys.onCanvas();
  await keys.press('e');
  await keys.name('done');

  await keys.select('Check claim');
  await keys.fromPalette('Create intermediate/boundary event');
  for (let presses = 0; !(await keys.announced()).includes('on the edge of Check claim'); presses++) {
    assert.ok(presses < 30, 'the event does not reach the task');
    await keys.press('ArrowLeft');
  }
  await keys.press('Enter');
  await keys.name('Late');
  await keys.press('r');
  await keys.pick('Timer boundary event');
  await keys.onCanvas();
  await keys.press('c');
  await keys.pick('Closed');

  await keys.fromPalette('Create pool/participant');
  await keys.press('Enter');
  await keys.name('Insurer');
  await keys.fromPalette('Create task');
  await keys.press('Escape');
  await shot('keyboard-built');

  const file = await saved();
  const [pool, ...others] = outlineOf(file).process;
  assert.deepEqual([pool.label, others], ['Insurer', []]);
  const steps = pool.process.map(({ type, label }) => `${type} ${label}`);
  assert.deepEqual(steps, ['startEvent Claim filed', 'userTask Check claim', 'endEvent Closed']);
  assert.match(file, /<bpmn:boundaryEvent [^>]*name="Late"[^]*timerEventDefinition/);
  assert.equal(file.match(/<bpmn:sequenceFlow /g).length, 3);
  assert.match(file, /<bpmn:sequenceFlow [^>]*name="done"/);
});

test('keys paste a copy, and say where an element cannot go', async (context) => {
  const { page, open, saved } = await openModeler(context);
  await open('order.bpmn', ORDER);
  const keys = keysOn(page);
  await keys.tabTo('Canvas');
  await keys.select('Check credit');
  await keys.press('Control+c', 'Control+v');
  await eventually(async () => assert.match(await keys.announced(), /^Enter puts it in Office/));
  await keys.press('Shift+ArrowUp', 'Shift+ArrowUp', 'Enter');
  assert.match(await keys.announced(), /^It cannot go here/);
  await keys.press('Shift+ArrowDown', 'Shift+ArrowDown', 'Enter');
  assert.equal((await saved()).match(/name="Check credit"/g).length, 2);
});

test('axe-core finds nothing in any state of the page', async (context) => {
  const { page, button, shape, open, ask, said } = await openModeler(context);
  await page.evaluate(axe.source);
  const found = [];
  async function audit(state) {
    const { violations, passes } = await page.evaluate(() => globalThis.axe.run());
    assert.ok(passes.length > 10);
    for (const { id, nodes } of violations)
      found.push(...nodes.map(({ html }) => `${state}: ${id}: ${html.slice(0, 200)}`));
  }
  await audit('empty');
  await button('Keys').click();
  await audit('list of keys');
  await button('Close').click();

  await open('triage.bpmn', example('agentic/bug-triage.bpmn'));
  await page.locator('.assist-marker').first().waitFor();
  await keysOn(page).tabTo('Canvas');
  await page
    .locator('#canvas .djs-shape', { has: page.locator('.assist-marker') })
    .last()
    .click({ force: true });
  await page.getByLabel('Trust, 0 to 100').waitFor();
  await audit('agentic form');

  await open('order.bpmn', ORDER);
  await shape('check').click();
  await page.keyboard.press('c');
  await page.locator('.djs-popup').waitFor();
  await audit('menu');
  await page.keyboard.press('Escape');

  await page.locator('#images').setInputFiles({ name: 'board.png', mimeType: 'image/png', buffer: PIXEL });
  await button('Remove board.png').waitFor();
  await ask('Fail.', { status: 400, message: 'no' });
  await said('error', 'HTTP 400');
  await audit('error and image');
  await ask('Add a step.', edit('Added.', 'add_element', { element: { type: 'task' }, after_id: 'ship' }));
  await page.locator('#differences .warning').waitFor();
  await audit('proposal');
  await button('Accept').click();
  await page.locator('#problems li').waitFor();
  holdReplies();
  await ask('Why?', answer('Half of a sentence.'));
  await said('assistant', 'Half of');
  await audit('problems and a request');

  for (const [name, file] of Object.entries({ 'camunda7.bpmn': CAMUNDA_7, 'camunda8.bpmn': CAMUNDA_8 })) {
    await open(name, file);
    await shape('pay').click();
    await page.locator('#engine-panel').getByText('Retrieve payment').waitFor();
    await audit(name);
  }
  assert.deepEqual(found, []);
});
