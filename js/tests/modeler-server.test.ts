// The modeler's server: whom it answers, and how it calls the models.

import assert from 'node:assert/strict';
import { request } from 'node:http';
import { test } from 'node:test';
import { answer } from './modeler-fixtures.js';
import { modelerServer, ORDER, ROOT, scriptedModel, startModeler } from './support.js';

const model = await scriptedModel();
const url = await modelerServer([`compatible:scripted@${model.url}/v1`]);

test('the server answers only its own page, and offers the built-in model if none is configured', async () => {
  const status = (method, path, headers) =>
    new Promise((resolve) =>
      request(url + path, { method, headers }, (response) => resolve(response.resume().statusCode)).end(),
    );
  assert.equal(await status('GET', '/models', {}), 200);
  assert.equal(await status('GET', '/', { Host: `other.example:${new URL(url).port}` }), 403);
  assert.equal(await status('GET', '/models', { Origin: 'http://other.example' }), 403);
  assert.equal(await status('POST', '/chat', {}), 403);
  assert.equal(await status('POST', '/chat', { Origin: url }), 415);
  assert.match(url, /^http:\/\/127\.0\.0\.1:/);
  assert.deepEqual(await (await fetch(`${url}/models`)).json(), [{ name: 'compatible:scripted', images: true }]);
  assert.deepEqual(await (await fetch(`${await modelerServer([], { HOME: ROOT })}/models`)).json(), [
    { name: 'local', images: false },
  ]);
});

/** Asks as the page does, and returns the request that the scripted model `behind` that name got. */
async function relayed(url, name, behind) {
  behind.replies.push(answer('Yes.'));
  const response = await fetch(`${url}/chat`, {
    method: 'POST',
    headers: { Origin: url, 'Content-Type': 'application/json' },
    body: JSON.stringify({ model: name, xml: ORDER.toString(), text: 'Is it sound?', images: [] }),
  });
  assert.equal(JSON.parse((await response.text()).trim().split('\n').at(-1)).answer?.text, 'Yes.');
  const { headers, body } = behind.requests.at(-1);
  return { headers, ...JSON.parse(body) };
}

test("the server takes the command's settings for models, from variables and from flags", async () => {
  const env = { BPMN_BASE_URL: `${model.url}/v1`, BPMN_MAX_OUTPUT_TOKENS: '77', BPMN_TEMPERATURE: '0.5' };
  const server = await startModeler(['compatible:tuned'], env, ['--port', '0', '--effort', 'low']);
  const sent = await relayed(server.url, 'compatible:tuned', model);
  assert.deepEqual([sent.model, sent.max_tokens, sent.temperature, sent.reasoning_effort], ['tuned', 77, 0.5, 'low']);

  const compact = await modelerServer(['compatible:tuned'], { ...env, BPMN_STYLE: 'compact' });
  assert.notEqual((await relayed(compact, 'compatible:tuned', model)).messages[0].content, sent.messages[0].content);
});

test("headers go only to the first model's server", async () => {
  const other = await scriptedModel();
  const choices = ['compatible:first', 'compatible:second', `compatible:elsewhere@${other.url}/v1`];
  const url = await modelerServer(choices, { BPMN_BASE_URL: `${model.url}/v1`, BPMN_HEADERS: 'X-Team: claims' });
  assert.equal((await relayed(url, 'compatible:first', model)).headers['x-team'], 'claims');
  assert.equal((await relayed(url, 'compatible:second', model)).headers['x-team'], 'claims');
  assert.equal((await relayed(url, 'compatible:elsewhere', other)).headers['x-team'], undefined);
});

test('models of one name are told apart without the rest of their addresses', async () => {
  const url = await modelerServer(['secret-one', 'secret-two'].map((path) => `compatible:same@${model.url}/${path}`));
  const name = `compatible:same at ${new URL(model.url).host}`;
  const names = (await (await fetch(`${url}/models`)).json()).map(({ name }) => name);
  assert.deepEqual(names, [name, `${name} (2)`]);
});
