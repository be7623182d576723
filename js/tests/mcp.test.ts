import assert from 'node:assert/strict';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { BPMN, example, NOTIFY, ORDER, temporaryFolder } from './support.js';

const top = temporaryFolder();
const [folder, outside] = ['diagrams', 'diagrams-private'].map((name) => join(top, name));
[folder, outside].forEach((path) => mkdirSync(path));
['order.bpmn', 'old.bpmn'].forEach((name) => writeFileSync(join(folder, name), ORDER));
writeFileSync(join(outside, 'secret.bpmn'), ORDER);

const client = new Client({ name: 'test', version: '1' });
await client.connect(new StdioClientTransport({ command: BPMN, args: ['mcp'], cwd: folder }));
after(() => client.close());

async function call(name, words, isError = false) {
  const result = await client.callTool({ name, arguments: words });
  assert.equal(Boolean(result.isError), isError, JSON.stringify(result.content));
  return result.content[0].text ?? result.content[0];
}

test('the list of tools is short', async (context) => {
  const list = await client.listTools();
  assert.deepEqual(
    list.tools.map(({ name }) => name),
    [
      'read',
      'create',
      'edit',
      'check',
      'layout',
      'diff',
      'see',
      'step',
      'order',
      'paths',
      'replay',
      'merge',
      'find',
      'refactor',
      'document',
      'reference',
    ],
  );
  list.tools.forEach(({ name, description }) => assert.ok(description.length < 2000, name));
  context.diagnostic(`${Buffer.byteLength(JSON.stringify(list))} bytes`);
  assert.ok(Buffer.byteLength(JSON.stringify(list)) <= 16_000);
});

test('a whole edit: list, read, try, edit, check, diff and see', async () => {
  const path = 'order.bpmn';
  assert.equal(await call('read', {}), 'old.bpmn\norder.bpmn\n');
  assert.match(await call('read', { path }), /check serviceTask "Check credit"/);
  assert.equal(JSON.parse(await call('read', { path, outline: true })).process.length > 0, true);
  assert.match(await call('edit', { path, operations: NOTIFY, dry_run: true }), /Nothing was written/);
  assert.deepEqual(readFileSync(join(folder, path)), ORDER);
  assert.match(await call('edit', { path, operations: NOTIFY }), /^added .*"Notify sales"/);
  assert.equal(await call('check', { path }), 'no problems');
  assert.match(await call('diff', { path, earlier: 'old.bpmn' }), /^added .*"Notify sales"/);
  const picture = await call('see', { path, highlight: ['check'] });
  assert.deepEqual(
    [picture.mimeType, Buffer.from(picture.data, 'base64').toString('latin1', 1, 4)],
    ['image/png', 'PNG'],
  );
  assert.match(await call('layout', { path }), /^shapes and edges: \d+ adjusted/);
});

test('a process is stepped through, asked about and held against a log inside the folders', async () => {
  const path = 'old.bpmn';
  [folder, outside].forEach((place) => writeFileSync(join(place, 'log.csv'), example('order-log.csv')));
  assert.match(await call('step', { path, moves: ['1', 'check'] }), /^2\. "Credit good\?" takes "no"$/m);
  assert.match(await call('order', { path, step: 'ship', other: 'check' }), /"Ship goods" cannot happen without/);
  assert.match(await call('paths', { path }), /^3\. .*"Chase packer"/m);
  const options = { ignore: ['Call customer'] };
  assert.match(await call('replay', { path, log: 'log.csv', options }), /^35 of 40 cases fit/);
  assert.equal((await call('replay', { path, log: 'log.csv', picture: true })).mimeType, 'image/png');
  assert.equal((await call('paths', { path, draw: 2 })).mimeType, 'image/png');
  assert.match(await call('replay', { path, log: join(outside, 'log.csv') }, true), /is not in a folder under/);
  rmSync(join(folder, 'log.csv'));
  rmSync(join(outside, 'log.csv'));
});

test('the reference has every operation, field and setting', async () => {
  assert.match(await call('reference', {}), /make_optional\(/);
  assert.match(await call('reference', { topic: 'make_optional' }), /else_condition[^]*Example/);
  assert.match(await call('reference', { topic: 'elements' }), /wait_for_completion/);
  assert.match(await call('reference', { topic: 'engine' }), /correlation_key/);
});

test('a new diagram for an engine is executable, and its settings are shown and patched', async () => {
  const [path, engine] = ['engine/pay.bpmn', 'camunda8'];
  const outline = { process: [{ type: 'startEvent' }, { type: 'serviceTask', id: 'pay' }, { type: 'endEvent' }] };
  assert.match(await call('create', { path, outline, engine }), /note: .*job_type/);
  assert.doesNotMatch(await call('check', { path, engine }), /error/);
  const operations = [
    { function: 'update_element', arguments: { new_element: { id: 'pay', engine: { retries: '5' } } } },
  ];
  await call('edit', { path, operations });
  assert.match(await call('read', { path }), /job_type="pay" retries="5"/);
});

test('a new diagram is drawn, and a deadlock is refused, or kept and then fixed', async () => {
  const [path, task] = ['new.bpmn', (label) => [{ type: 'task', label }]];
  const outline = {
    process: [
      { type: 'startEvent' },
      { type: 'exclusiveGateway', id: 'way', has_join: true, branches: [task('A'), task('B')] },
      { type: 'endEvent' },
    ],
  };
  assert.match(await call('create', { path, outline }), /way exclusiveGateway/);
  assert.match(readFileSync(join(folder, path), 'utf8'), /BPMNShape/);
  assert.match(await call('create', { path, outline }, true), /exists/);

  const operations = [
    { function: 'update_element', arguments: { new_element: { id: 'way-join', type: 'parallelGateway' } } },
  ];
  assert.match(await call('edit', { path, operations }, true), /error\[deadlock\]/);
  assert.match(await call('edit', { path, operations, allow_problems: true }), /error\[deadlock\]/);
  const [, fix] = (await call('check', { path })).match(/fix, make .* exclusive: (.*)/);
  await call('edit', { path, operations: JSON.parse(fix) });
  assert.doesNotMatch(await call('check', { path }), /deadlock/);
});

test('a file that changed on disk is not overwritten until it is read again', async () => {
  const path = 'old.bpmn';
  await call('read', { path });
  appendFileSync(join(folder, path), '<!-- by hand -->');
  assert.match(await call('edit', { path, operations: NOTIFY }, true), /has changed on disk/);
  assert.match(await call('layout', { path }, true), /has changed on disk/);
  await call('read', { path });
  await call('edit', { path, operations: NOTIFY });
  assert.match(readFileSync(join(folder, path), 'utf8'), /Notify sales[^]*by hand/);
});

test('any first look notes a file, and only a read renews that', async () => {
  const looks = [
    ['check', {}],
    ['edit', { operations: NOTIFY, dry_run: true }],
    ['see', { around: ['check'] }],
  ];
  for (const [name, words] of looks) {
    const path = `${name}-first.bpmn`;
    writeFileSync(join(folder, path), ORDER);
    await call(name, { path, ...words });
    appendFileSync(join(folder, path), '<!-- by hand -->');
    await call('see', { path, around: ['check'] });
    await call('read', { path, around: ['nobody'] }, true);
    assert.match(await call('edit', { path, operations: NOTIFY }, true), /has changed on disk/);
  }
});

test('a new diagram gets its folders, and a refused one leaves none', async () => {
  const path = 'sales/north/new.bpmn';
  await call('create', { path, outline: { process: [{ type: 'tsak' }] } }, true);
  assert.ok(!existsSync(join(folder, 'sales')));
  await call('create', { path, outline: { process: [{ type: 'task' }] } });
  assert.ok(existsSync(join(folder, path)));
});

test('paths outside the folders are refused, through links too', async () => {
  symlinkSync(outside, join(folder, 'door'));
  symlinkSync(join(outside, 'secret.bpmn'), join(folder, 'link.bpmn'));
  symlinkSync(join(outside, 'planted.bpmn'), join(folder, 'dangling.bpmn'));
  for (const path of [
    '../diagrams-private/secret.bpmn',
    join(outside, 'secret.bpmn'),
    'door/secret.bpmn',
    'link.bpmn',
    'dangling.bpmn',
    'door/planted.bpmn',
    'door/new/planted.bpmn',
    'dangling.bpmn/planted.bpmn',
    'missing/../../diagrams-private/planted.bpmn',
  ]) {
    assert.match(await call('read', { path }, true), /is not in a folder/);
    assert.match(await call('diff', { path: 'order.bpmn', earlier: path }, true), /is not in a folder/);
    assert.match(await call('create', { path, outline: { process: [] } }, true), /is not in a folder/);
  }
  assert.deepEqual(readdirSync(outside), ['secret.bpmn']);
  assert.doesNotMatch(await call('read', {}), /secret|link/);
});

test('wrong arguments come back as text for the model', async () => {
  assert.match(await call('edit', { path: 'order.bpmn' }, true), /`operations` is missing/);
  assert.match(
    await call('edit', { path: 'order.bpmn', operations: [{ function: 'add_elemnt', arguments: {} }] }, true),
    /add_element/,
  );
  assert.match(await call('create', { path: 'run.sh', outline: { process: [] } }, true), /is no diagram/);
  assert.match(await call('see', { path: 'order.bpmn', around: ['chek'] }, true), /the nearest/);
});
