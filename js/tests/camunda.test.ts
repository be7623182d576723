// The module as a guest in Camunda's own modelers, with their properties panels and element templates.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { BATCHES, fixture, hostPage, operation } from './canvas.js';

const { page, load, inPage, open, saved, text, assertMirrored } = await hostPage();
const RENAME = [operation('update_element', { new_element: { id: 'ship', label: 'Send off' } })];
const DELETE = [operation('delete_element', { element_id: 'ship' })];
const ADD = [operation('add_element', { element: { type: 'userTask', id: 'vet', label: 'Vet' }, after_id: 'start' })];

const TEMPLATES = {
  camunda7: { binding: { type: 'camunda:property', name: 'region' } },
  camunda8: {
    $schema: 'https://unpkg.com/@camunda/zeebe-element-templates-json-schema/resources/schema.json',
    binding: { type: 'zeebe:property', name: 'region' },
  },
};

// The panel starts to listen a frame after it was drawn: first for the selection, and then for changes of that element.
const select = (id) =>
  inPage(
    `const listen = async () => {
       await new Promise(requestAnimationFrame);
       await new Promise((resolve) => setTimeout(resolve, 20));
     };
     let shown;
     modeler.on('propertiesPanel.updated', ({ element }) => void (shown = element.id));
     while (shown !== given) {
       modeler.get('selection').select(registry.get(given));
       await listen();
     }
     await listen();
     await listen();`,
    id,
  );
const field = (selector) => page.locator(`#panel ${selector}`);
async function type(selector, value) {
  await field(selector).fill(value);
  await field(selector).blur();
}

for (const [engine, { $schema, binding }] of Object.entries(TEMPLATES)) {
  const file = fixture(`${engine}.bpmn`);
  const start = async () => {
    await load(`modeler=${engine}`);
    await open(file);
  };

  describe(`in the modeler for ${engine}`, () => {
    test('each sort of edit is mirrored as one step', async (context) => {
      await start();
      for (const [name, [bytes, batch]] of Object.entries(BATCHES))
        await context.test(name, () => assertMirrored(bytes, batch));
    });

    test('what is typed in the panel after an edit is kept, and so are all other bytes', async () => {
      await start();
      await select('pay');
      await field('[data-group-id$=ExtensionProperties] .bio-properties-panel-group-header').click();
      await field('[data-group-id$=ExtensionProperties] .bio-properties-panel-collapsible-entry-header').click();
      await inPage('await assist.apply(given)', RENAME);
      await type('[id$=extensionProperty-0-value]', 'finance');
      assert.equal(await text(), file.toString().replace('"Ship"', '"Send off"').replace('"billing"', '"finance"'));
      assert.equal(await field('[id$=extensionProperty-0-value]').inputValue(), 'finance');
      await inPage('stack.undo(); stack.undo()');
      assert.deepEqual(await saved(), file);
    });

    test('the panel shows an edit of the selected element, a new type too', async () => {
      await start();
      await select('ship');
      await inPage('await assist.apply(given)', [
        operation('update_element', { new_element: { id: 'ship', type: 'manualTask', label: 'Send off' } }),
      ]);
      await field('.bio-properties-panel-header').getByText('Manual Task').waitFor();
      await field('[data-group-id=group-general] .bio-properties-panel-group-header').click();
      await type('#bio-properties-panel-name', 'Post');
      assert.match(await text(), /<manualTask id="ship" name="Post"\/>/);
    });

    test('an element template is applied, outlives an edit, and can still be filled in', async () => {
      await start();
      const properties = [{ label: 'Region', type: 'String', value: 'north', binding }];
      const template = { $schema, id: 'regional', name: 'Regional', appliesTo: ['bpmn:Task'], properties };
      await inPage(
        `modeler.get('elementTemplatesLoader').setTemplates([given]);
         modeler.get('elementTemplates').applyTemplate(registry.get('ship'), given);`,
        template,
      );
      await select('ship');
      await inPage('await assist.apply(given)', RENAME);
      await field('[data-group-id*=CustomProperties] .bio-properties-panel-group-header').click();
      await type('[id*=custom-entry-regional-0]', 'south');
      assert.match(await text(), /Agreed with the shop[^]*name="Send off" \w+:modelerTemplate="regional"[^]*"south"/);
    });

    test("the host's rules veto an edit, and one that throws fails only that call", async () => {
      await start();
      const refusals = await inPage(
        `const [eventBus, found] = [modeler.get('eventBus'), []];
         for (const [action, rule, batch] of [
           ['elements.delete', ({ context }) => context.elements.filter(({ id }) => id !== 'ship'), given.DELETE],
           ['shape.create', () => false, given.ADD],
           ['element.updateLabel', () => false, given.RENAME],
           ['assist.edit', ({ context }) => context.outcome.changes.removed.length === 0, given.DELETE],
           ['connection.create', () => { throw new Error('no licence'); }, given.ADD],
         ]) {
           eventBus.on('commandStack.' + action + '.canExecute', 1500, rule);
           found.push(await assist.apply(batch).catch(({ kind, message }) => kind + ': ' + message));
           eventBus.off('commandStack.' + action + '.canExecute', rule);
         }
         return [...found, stack.canUndo()];`,
        { DELETE, ADD, RENAME },
      );
      assert.deepEqual(refusals.slice(0, 4), [
        "refused: the modeler's rules forbid `elements.delete` for `ship`",
        "refused: the modeler's rules forbid `shape.create` for `vet`",
        "refused: the modeler's rules forbid `element.updateLabel` for `ship`",
        "refused: the modeler's rules forbid `assist.edit`",
      ]);
      assert.match(refusals[4], /^refused: the modeler's rule `connection.create` .* no licence/);
      assert.deepEqual([refusals[5], await saved()], [false, file]);
      await inPage('await assist.apply(given)', DELETE);
      assert.doesNotMatch(await text(), /"ship"/);
    });

    test("the host's behaviours hear of each change, and what they write is in the file", async () => {
      await start();
      const heard = await inPage(
        `const heard = [];
         for (const command of ['shape.delete', 'connection.delete', 'shape.create', 'element.updateProperties'])
           modeler.on('commandStack.' + command + '.postExecuted', ({ context }) => {
             const { id, type, businessObject } = context.shape ?? context.connection ?? context.element;
             if (context.assist) heard.push(command + ' ' + id);
             if (command === 'shape.create' && type === 'bpmn:UserTask') {
               const documentation = [modeler.get('moddle').create('bpmn:Documentation', { text: 'By the host' })];
               modeling.updateModdleProperties(context.shape, businessObject, { documentation });
             }
           });
         modeler.on('assist.edited', ({ outcome }) => void heard.push(outcome.changes.removed.sort().join()));
         await assist.apply(given);
         return heard;`,
        [...DELETE, ...ADD, operation('update_element', { new_element: { id: 'pay', label: 'Charge' } })],
      );
      assert.deepEqual(heard, [
        'element.updateProperties pay',
        'shape.create vet',
        'connection.delete f3',
        'shape.delete ship',
        'f3,ship',
      ]);
      assert.match(
        await text(),
        /Agreed with the shop[^]*<userTask id="vet" name="Vet">\s*<documentation>By the host</,
      );
      await inPage('stack.undo()');
      assert.deepEqual([await saved(), await inPage('return errors')], [file, []]);
    });

    test('a behaviour that throws is reported, and the undo stack goes on working', async () => {
      await start();
      await inPage("modeler.on('commandStack.shape.delete.preExecute', () => { throw new Error('broken hook'); })");
      await inPage('await assist.apply(given)', DELETE);
      assert.match((await inPage('return errors')).join(), /broken hook/);
      assert.doesNotMatch(await text(), /"ship"/);
      await inPage('stack.undo()');
      assert.deepEqual(await saved(), file);
    });

    test('a new type by hand keeps the settings, with their comment', async () => {
      await start();
      await inPage("modeler.get('bpmnReplace').replaceElement(registry.get('pay'), { type: 'bpmn:SendTask' })");
      assert.equal(await text(), file.toString().replaceAll('serviceTask', 'sendTask'));
    });
  });
}

test('a new user task gets what the Camunda 8 modeler gives its own, in a file that names no engine', async () => {
  await load('modeler=camunda8');
  await open(
    fixture('camunda8.bpmn')
      .toString()
      .replace(/ xmlns:zeebe="[^"]*"|<extensionElements>[^]*<\/extensionElements>/g, ''),
  );
  await inPage('await assist.apply(given)', ADD);
  assert.match(
    await text(),
    /xmlns:zeebe=[^]*<userTask id="vet" name="Vet">\s*<extensionElements>\s*<zeebe:userTask\/>/,
  );
});

test("the host's options hold for edits and checks", async () => {
  await load('modeler=camunda8');
  await open(fixture('camunda8.bpmn'));
  const [rules, refusal] = await inPage(
    `const checked = new Promise((resolve) => modeler.on('assist.checked', ({ problems }) => void resolve(problems)));
     const check = ({ type }) => type === 'userTask' && 'nobody is here to do it';
     assist.configure({ config: '[rules]\\nlabel-required = "off"', customRules: [{ name: 'no-people', severity: 'error', check }, { name: 'untyped', check: ({ type }) => type === 'task' && 'it has no type' }] });
     return [(await checked).map(({ rule }) => rule), await assist.apply(given).catch(({ problems }) => problems[0].rule)];`,
    ADD,
  );
  assert.deepEqual([rules, refusal], [['untyped'], 'no-people']);
});
