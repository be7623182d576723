// Files for Camunda: their properties panels, and their settings through edits by hand.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CAMUNDA_7, CAMUNDA_8, LONG, rename } from './modeler-fixtures.js';
import { eventually, modelerPages } from './modeler-page.js';

const { openModeler } = await modelerPages();

const ENGINES = [
  { name: 'Camunda 7', file: CAMUNDA_7, group: 'Implementation', field: 'Topic', mapping: /name="amount">10</g },
  { name: 'Camunda 8', file: CAMUNDA_8, group: 'Task definition', field: 'Job type', mapping: /target="amount"/g },
];

const panelOf = (page, name) => page.getByRole('region', { name: `${name} properties` });

for (const { name, file, group, field, mapping } of ENGINES) {
  test(`${name}: the panel edits a setting, and nothing else changes`, async (context) => {
    const { page, button, shape, open, ask, said, saved, shot, typeInto } = await openModeler(context);
    await open('payment.bpmn', file);
    await shape('pay').click();
    await panelOf(page, name).getByText(group, { exact: true }).click();
    const input = panelOf(page, name).getByLabel(field).first();
    assert.equal(await input.inputValue(), 'charge-card');
    assert.equal(await saved(), file);
    assert.ok(await button('Undo').isDisabled());

    await ask('Call it Charge.', rename('pay', 'Charge'));
    await button('Accept').click();
    await said('note', 'Accepted.');
    await typeInto(input, 'take-cash');
    assert.equal(await saved(), file.replace('Retrieve payment', 'Charge').replace('charge-card', 'take-cash'));
    await shot(name.replace(' ', '-').toLowerCase());
  });

  test(`${name}: settings stay through another type, a cut and a copy`, async (context) => {
    const { page, shape, open, saved } = await openModeler(context);
    const assertSettings = async (count) => {
      const text = await saved();
      assert.deepEqual([text.match(/"charge-card"/g)?.length, text.match(mapping)?.length], [count, count], text);
      return text;
    };
    await open('payment.bpmn', file);
    await shape('pay').click();
    await page.keyboard.press('r');
    await page.locator('.djs-popup [data-id="replace-with-send-task"]').click();
    assert.match(await assertSettings(1), /<sendTask /);

    for (const [key, x, count] of [
      ['x', 400, 1],
      ['c', 600, 2],
    ]) {
      await page.locator('#canvas .djs-shape').first().click();
      await page.keyboard.press('Control+a');
      await page.keyboard.press(`Control+${key}`);
      await page.keyboard.press('Control+v');
      await page.mouse.move(x, 200, { steps: 4 });
      await page.mouse.click(x, 200);
      await eventually(async () => assert.equal(await page.locator('#canvas .djs-shape').count(), count));
      await assertSettings(count);
    }
  });
}

test("an expression is edited in Camunda 8's own editor, under the server's policy", async (context) => {
  const { page, shape, open, saved } = await openModeler(context);
  await open('payment.bpmn', CAMUNDA_8);
  await shape('pay').click();
  const panel = panelOf(page, 'Camunda 8');
  await panel
    .getByText(/^Input/)
    .first()
    .click();
  await panel.getByText('amount', { exact: true }).first().click();
  await panel.locator('.cm-content', { hasText: 'total' }).click();
  await page.keyboard.press('End');
  await page.keyboard.type(' * 2');
  assert.equal(await saved(), CAMUNDA_8.replace('=total', '=total * 2'));
});

test("the panel follows each file's engine, and can be put away", async (context) => {
  const { page, button, open, choose, said, reload } = await openModeler(context);
  for (const { name, file } of ENGINES) {
    await open(`${name}.bpmn`, file);
    await panelOf(page, name).getByText('General').waitFor();
    assert.equal(await page.locator('.bio-properties-panel').count(), 1);
  }
  await choose('broken.bpmn', CAMUNDA_7.slice(0, 600));
  await said('error', 'broken.bpmn');
  await reload();
  await panelOf(page, 'Camunda 8').getByText('General').waitFor();
  await button('Camunda 8 properties').click();
  assert.ok(await page.locator('#engine-panel').isHidden());
  await button('Camunda 8 properties').click();

  await open('plain.bpmn', LONG);
  assert.ok(await page.locator('#engine-panel').isHidden());
  assert.equal(await page.locator('.bio-properties-panel').count(), 0);
});
