// The page, its server and a real language model together.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { modelerPages } from './modeler-page.js';
import { modelerServer, temporaryFolder } from './support.js';

const MODEL = 'local:HuggingFaceTB/SmolLM2-135M-Instruct';
/** For the download, the quantising and the reply, on a busy machine. */
const timeout = 1_500_000;
const skip = !process.env.BPMN_REAL_MODEL && 'downloads 270 MB from Hugging Face; set BPMN_REAL_MODEL=1';

test('a real model draws a process from a description', { skip }, async (context) => {
  const { openModeler } = await modelerPages();
  const url = await modelerServer([MODEL], { ...process.env, BPMN_CACHE: temporaryFolder(), BPMN_TEMPERATURE: '0' });
  const { page, button, ask, said, saved, shot } = await openModeler(context, { url });
  await ask('A clerk receives an order. The clerk packs the goods. The clerk ships the goods.');
  await page.locator('#accept:visible, #log .error').waitFor({ timeout });
  assert.deepEqual(await page.locator('#log .error').allTextContents(), []);
  await shot('real-model');
  await button('Accept').click();
  await said('note', 'Accepted.');

  // So small a model words the steps as it likes. Whatever it made must be in the file and on the canvas.
  const tasks = [...(await saved()).matchAll(/<bpmn:\w*[tT]ask id="([^"]+)"/g)].map(([, id]) => id);
  assert.ok(tasks.length > 0);
  for (const id of tasks) await page.locator(`#canvas [data-element-id="${id}"]`).waitFor();
});
