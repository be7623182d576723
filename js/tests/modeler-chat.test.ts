// Requests: how they are written, what becomes of them when they fail, and which model gets them.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { answer, PIXEL } from './modeler-fixtures.js';
import { eventually, modelerPages } from './modeler-page.js';
import { listening, modelerServer, scriptedModel, startModeler } from './support.js';

const { model, holdReplies, openModeler } = await modelerPages();

const png = (name, buffer = PIXEL) => ({ name, mimeType: 'image/png', buffer });
const attach = (page, ...files) => page.locator('#images').setInputFiles(files);
const attached = (page) => page.locator('#attached span').allTextContents();

test('the chosen model outlasts a reload, and one name at two addresses is two models', async (context) => {
  const second = await scriptedModel();
  const choices = [model, second].map(({ url }) => `compatible:same@${url}/v1`);
  const server = await startModeler(choices);
  const { page, ask, said, reload } = await openModeler(context, { url: server.url });
  const calls = model.requests.length;
  await page.getByLabel('Language model').selectOption(`compatible:same at ${new URL(second.url).host}`);
  await reload();
  second.replies.push(answer('The second.'));
  await ask('Who are you?');
  await said('assistant', 'The second.');
  await page.locator('#send:enabled').waitFor();

  await server.stop();
  await startModeler(choices.slice(0, 1), {}, ['--port', new URL(server.url).port]);
  await reload();
  await said('note', 'is no longer on offer');
  await ask('And now?');
  await said('error', 'Choose a model');
  assert.equal(model.requests.length, calls);
});

test('a request that fails comes back with its image, in front of what was typed since', async (context) => {
  const { page, button, request, ask, said } = await openModeler(context);
  const limited = { status: 429, message: 'slow down', headers: { 'Retry-After': '600' } };
  await attach(page, png('board.png'));
  await button('Remove board.png').waitFor();
  await ask('Draw this.', limited);
  await said('error', 'rate limit');
  const first = model.requests.at(-1).body;
  assert.match(first, /data:image\/png/);

  model.replies.push(answer('Held back until it is cancelled.'));
  holdReplies();
  await button('Send').click();
  await said('assistant', 'Held back');
  assert.equal(model.requests.at(-1).body, first);
  await request.fill('With lanes.');
  await button('Cancel').click();
  await said('note', 'Cancelled.');
  assert.equal(await request.inputValue(), 'Draw this.\nWith lanes.');
  assert.deepEqual(await attached(page), ['board.png']);
});

test('an empty reply is corrected, or else is an error that keeps the request', async (context) => {
  const { request, ask, said } = await openModeler(context);
  await ask('What is this?', {}, { action: 'answer' }, answer('An empty diagram.'));
  await said('assistant', 'An empty diagram.');
  await ask('And now?', {}, {}, { action: 'answer' });
  await said('error', 'no usable reply');
  assert.equal(await request.inputValue(), 'And now?');
});

test('a double click on Send sends once', async (context) => {
  const { page, button, request, said } = await openModeler(context);
  const release = holdReplies();
  model.replies.push(answer('Sent and answered.'));
  await request.fill('Hello?');
  await button('Send').dblclick();
  await said('assistant', 'Sent and');
  release();
  await said('assistant', 'Sent and answered.');
  assert.deepEqual(await page.locator('#log p').allTextContents(), ['Hello?', 'Sent and answered.']);
});

test('a model that hangs is waited for openly, and no longer than BPMN_TIMEOUT', async (context) => {
  const silent = [`compatible:silent@${await listening(() => {})}/v1`];
  const patient = await openModeler(context, { url: await modelerServer(silent) });
  await patient.ask('Hello?');
  await patient.page.getByText(/Nothing has come for \d+ s\. Wait, or cancel/).waitFor();
  await patient.page.keyboard.press('Escape');
  await patient.said('note', 'Cancelled.');

  const hasty = await openModeler(context, { url: await modelerServer(silent, { BPMN_TIMEOUT: '1' }) });
  await hasty.ask('Hello?');
  await hasty.said('error', /timed out.*--timeout/);
  assert.equal(await hasty.request.inputValue(), 'Hello?');
});

test('a wait for a retry says why and how long, and can be cancelled', async (context) => {
  const { page, button, ask, said } = await openModeler(context);
  await ask('Hello?', { status: 429, message: 'slow down', headers: { 'Retry-After': '60' } });
  await page.getByText('the rate limit was reached. Trying again in 60 s').waitFor();
  await button('Cancel').click();
  await said('note', 'Cancelled.');
});

test('a server that dies in mid-stream is named, and the request works once it is back', async (context) => {
  const choices = [`compatible:scripted@${model.url}/v1`];
  const server = await startModeler(choices);
  const expected = /ERR_INCOMPLETE_CHUNKED_ENCODING/;
  const { page, button, ask, said } = await openModeler(context, { url: server.url, expected });
  const release = holdReplies();
  await ask('Hello?', answer('Half of a sentence.'));
  await said('assistant', 'Half of');
  await server.stop();
  await said('error', /The server stopped.*Start it again/);
  assert.equal(await page.locator('#log .assistant').count(), 0);

  release();
  await startModeler(choices, {}, ['--port', new URL(server.url).port]);
  model.replies.push(answer('Back again.'));
  await button('Send').click();
  await said('assistant', 'Back again.');
});

test('the log follows a long answer as it streams', async (context) => {
  const { page, ask, said } = await openModeler(context);
  holdReplies();
  await ask('Explain.', answer(`${'A line.\n'.repeat(200)}The last words of it`));
  await said('assistant', 'The last words');
  const [top, below] = await page
    .locator('#log')
    .evaluate((log) => [log.scrollTop, log.scrollHeight - log.scrollTop - log.clientHeight]);
  assert.ok(top > 1000 && below < 2, `scrolled by ${top}, with ${below} below`);
});

test('images are added and removed one by one, checked first, and go with New', async (context) => {
  const { page, button, ask, said } = await openModeler(context);
  await attach(page, png('one.png'), png('two.png'));
  await button('Remove two.png').waitFor();
  await attach(page, png('three.png'));
  await button('Remove three.png').waitFor();
  await button('Remove one.png').click();

  const pdf = Buffer.from('%PDF-1.7');
  await attach(page, { name: 'plan.pdf', mimeType: 'application/pdf', buffer: pdf }, png('renamed.png', pdf));
  await said('error', /plan\.pdf was not attached: it is not a PNG/);
  await said('error', /renamed\.png was not attached: it is not a PNG/);
  await page.locator('#images').evaluate((chooser) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(52e6)], 'huge.png', { type: 'image/png' }));
    chooser.files = transfer.files;
    chooser.dispatchEvent(new Event('change'));
  });
  await said('error', /huge\.png was not attached: .* 32 MB/);
  assert.deepEqual(await attached(page), ['two.png', 'three.png']);

  await ask('Look.', answer('Two dots.'));
  await said('assistant', 'Two dots.');
  assert.equal(model.requests.at(-1).body.match(/data:image\/png/g).length, 2);
  await attach(page, png('four.png'));
  await button('Remove four.png').waitFor();
  await button('New').click();
  await eventually(async () => assert.deepEqual(await attached(page), []));
});

test('a reload keeps the draft and its images, and no half sentence', async (context) => {
  const { page, button, request, ask, said, reload } = await openModeler(context);
  await attach(page, png('board.png'));
  await button('Remove board.png').waitFor();
  await request.fill('Not sent yet');
  await reload();
  assert.equal(await request.inputValue(), 'Not sent yet');
  assert.deepEqual(await attached(page), ['board.png']);

  holdReplies();
  await ask('Explain.', answer('Half of a sentence.'));
  await said('assistant', 'Half of');
  assert.match(model.requests.at(-1).body, /data:image\/png/);
  await reload();
  await said('note', 'This request was interrupted.');
  assert.deepEqual(await page.locator('#log :is(.assistant, .error)').allTextContents(), []);
  assert.equal(await request.inputValue(), 'Explain.');
  assert.deepEqual(await attached(page), ['board.png']);
});
