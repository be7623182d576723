import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { Diagram, init } from 'bpmn-wasm';
import { guarded } from '../wasm/dist/engine.js';
import { ORDER, ROOT } from './support.js';

await init();

const input = readFileSync(join(ROOT, 'testdata/api-requests.jsonl'), 'utf8');
const requests = input.trimEnd().split('\n');
const responses = requests.map((request) => JSON.parse(guarded((session) => session.call(request))));

test('one file of requests gives the same JSON natively and in Node', () => {
  // Built with the whole workspace, it would get serde_json's ordered maps, and so another order of keys in prompts.
  const words = ['run', '--quiet', '-p', 'bpmn', '--features', 'replay', '--example', 'json_lines'];
  const output = execFileSync('cargo', words, { input, cwd: ROOT, encoding: 'utf8' });
  const native = output.trimEnd().split('\n');
  assert.equal(native.length, requests.length);
  native.forEach((line, at) => assert.deepEqual(responses[at], JSON.parse(line), requests[at]));
  const failures = responses.filter(({ error }) => error).map(({ error }) => error.kind);
  assert.deepEqual(failures, ['stale', 'refused', 'malformed', 'unreadable', 'unreadable', 'malformed']);
});

test('each of those requests and responses fits the schema', () => {
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(responses[0].schemas.api, 'api');
  const fits = (name, value) => ajv.validate(`api#/$defs/${name}`, value);
  requests.forEach((request, at) => {
    assert.ok(fits('Request', JSON.parse(request)), `${request}: ${ajv.errorsText()}`);
    assert.ok(fits('Response', responses[at]), `the response to ${request}: ${ajv.errorsText()}`);
  });
  assert.ok(!fits('Request', { method: 'apply', diagram: 'd', operations: [{ function: 'none', arguments: {} }] }));
  assert.ok(!fits('Response', { problems: [{}] }));
});

test('a host sets a policy', () => {
  const unlabelled = ORDER.toString().replace(' name="Check credit"', '');
  const problems = (policy?) => Diagram.open(unlabelled, { policy }).check();
  assert.equal(problems()[0].severity, 'warning');
  assert.equal(problems({ rules: { 'label-required': 'error' } })[0].severity, 'error');
  assert.deepEqual(problems({ ignore: [{ element: 'check' }] }), []);
});

test('a lone surrogate in a text becomes a replacement character', () => {
  assert.match(Diagram.open(ORDER.toString().replace('Check credit', '😀\uD83D')).brief(), /"😀\uFFFD"/);
});
