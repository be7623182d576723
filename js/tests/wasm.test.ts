import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Assistant, BpmnError, Diagram, init, schemas } from 'bpmn-wasm';
import { BPMN, CORPUS, example, NOTIFY, ORDER, ROOT, temporaryFolder } from './support.js';

await init();

const failure = (kind, words) => (error) => {
  assert.ok(error instanceof BpmnError && error instanceof Error, String(error));
  assert.equal(error.kind, kind);
  assert.match(error.message, words);
  return true;
};
const ANSWER = JSON.stringify({ action: 'answer', message: 'Yes.' });
const rename = (id, label) => [{ function: 'update_element', arguments: { new_element: { id, label } } }];

test('an edit tells what changed, and undo and redo restore the bytes', () => {
  const diagram = Diagram.open(ORDER);
  const { changes, text } = diagram.apply(NOTIFY);
  assert.match(text, /^added .* "Notify sales"/);
  assert.equal(changes.added.length, 2);
  assert.ok(changes.changed.includes('approved') && changes.removed.length === 0);
  const edited = diagram.bytes();
  assert.deepEqual(Diagram.open(ORDER).diff(diagram).differences[0].kind, 'added');
  assert.match(Diagram.open(ORDER).diffSvg(diagram), />Notify sales</);

  assert.deepEqual(diagram.undo().removed, changes.added);
  assert.deepEqual(Buffer.from(diagram.bytes()), ORDER);
  assert.equal(diagram.undo(), undefined);
  diagram.redo();
  assert.deepEqual(diagram.bytes(), edited);
});

test('a file keeps its encoding', () => {
  const latin = Buffer.from(
    ORDER.toString().replace('UTF-8', 'ISO-8859-1').replace('Check credit', 'Prüfen'),
    'latin1',
  );
  const diagram = Diagram.open(new Uint8Array(latin).buffer);
  assert.match(diagram.brief(), /"Prüfen"/);
  diagram.apply(rename('check', 'Größe'));
  assert.ok(Buffer.from(diagram.bytes()).includes(Buffer.from('Größe', 'latin1')));
});

test('errors carry their cause, and leave the diagram usable', () => {
  assert.throws(
    () => Diagram.open('<definitions'),
    (error) => failure('unreadable', /cut off/)(error) && error.position.line === 1,
  );
  assert.throws(() => Diagram.open(7), failure('malformed', /give the bytes/));
  assert.throws(() => Diagram.fromOutline([{ type: 'tsak' }]), failure('malformed', /did you mean `task`/));
  const diagram = Diagram.fromOutline([
    { type: 'startEvent' },
    { type: 'exclusiveGateway', id: 'which', has_join: true, branches: [[{ type: 'task' }], [{ type: 'task' }]] },
    { type: 'endEvent' },
  ]);
  const deadlock = [
    { function: 'update_element', arguments: { new_element: { id: 'which-join', type: 'parallelGateway' } } },
  ];
  assert.throws(
    () => diagram.apply(deadlock),
    (error) => failure('refused', /deadlock/)(error) && error.problems[0].run.length > 0,
  );
  assert.throws(() => diagram.apply(rename('nobody', 'x')), failure('refused', /no element has the id/));
  [undefined, 'text', [{ function: 1n }]].forEach((batch) =>
    assert.throws(() => diagram.apply(batch), failure('malformed', /./)),
  );
  assert.throws(() => diagram.diff(null), failure('malformed', /give a Diagram/));
  assert.throws(() => diagram.accept(null), failure('malformed', /give the `proposal`/));
  assert.throws(() => diagram.fix(undefined), failure('malformed', /`fixes`/));

  const broken = Diagram.open(diagram.bytes(), { allowProblems: true });
  broken.apply(deadlock);
  broken.fix(broken.check().find(({ rule }) => rule === 'deadlock').fixes[0]);
  assert.deepEqual(broken.outline(), diagram.outline());
});

test('a host sets the limits', async () => {
  assert.throws(() => Diagram.open(ORDER, { maxBytes: 100 }), failure('unreadable', /limit of 100 bytes/));
  assert.throws(() => Diagram.open(ORDER.toString(), { maxDepth: 2 }), failure('unreadable', /\b2\b/));
  assert.throws(() => Diagram.open(ORDER, { maxByte: 1 }), failure('malformed', /did you mean `maxBytes`/));
  const diagram = Diagram.open(ORDER, { maxBytes: ORDER.length, maxOperations: 1, budget: 1 });
  diagram.apply(NOTIFY);
  diagram.free();
  assert.throws(() => diagram.apply([...NOTIFY, ...NOTIFY]), /limit of 1\b/);
  assert.ok(
    diagram
      .clone()
      .check()
      .some(({ rule }) => rule === 'undecided'),
  );
  const assistant = new Assistant({ complete: () => ANSWER }, { maxReplyBytes: 10 });
  await assert.rejects(assistant.request(diagram, 'Is it drawn?'), /\b10 bytes/);
});

test('the stack holds the deepest file, the deepest outline and a long chain', () => {
  const file = (content) =>
    `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="p">${content}</process></definitions>`;
  const repeat = (count, piece) => Array.from({ length: count }, (_, at) => piece(at)).join('');
  const deep = file(repeat(250, (at) => `<subProcess id="s${at}">`) + '</subProcess>'.repeat(250));
  const flow = (at) => `<sequenceFlow id="f${at}" sourceRef="t${at}" targetRef="t${at + 1}"/>`;
  const long = file(repeat(5000, (at) => `<task id="t${at}"/>`) + repeat(4999, flow));
  const nest = (levels) => (levels ? [{ type: 'subProcess', process: nest(levels - 1) }] : [{ type: 'task' }]);
  for (const diagram of [Diagram.open(deep), Diagram.open(long), Diagram.fromOutline(nest(50))]) {
    diagram.layout();
    assert.ok(diagram.check({ fixes: false }).length > 0);
    assert.match(diagram.svg(), /<\/svg>/);
    assert.deepEqual(diagram.diff(diagram.clone()).differences, []);
  }
  assert.throws(() => Diagram.open(deep).outline(), failure('refused', /levels/));
  assert.equal(Diagram.open(long).outline().outline.process.length, 5000);
  assert.match(Diagram.fromOutline(nest(50)).brief(), /task/);
  assert.throws(() => Diagram.fromOutline(nest(70)), failure('malformed', /levels/));
});

test('a trap inside wasm becomes an error, and every open diagram keeps its content', (context) => {
  const [edited, other] = [Diagram.open(ORDER), Diagram.open(ORDER)];
  edited.apply(NOTIFY);
  const trap = () => {
    throw new WebAssembly.RuntimeError('unreachable');
  };
  context.mock.method(TextDecoder.prototype, 'decode', trap, { times: 1 });
  assert.throws(() => edited.apply(rename('check', 'Lost')), failure('internal', /unreachable/));
  assert.ok(edited.brief().includes('Notify sales') && !edited.brief().includes('Lost'));
  assert.match(other.apply(NOTIFY).text, /^added/);
});

test('the agentic extension is there', () => {
  const diagram = Diagram.open(example('agentic/bug-triage.bpmn'));
  assert.deepEqual(diagram.profile('coder1'), { role: 'worker', trust: 82 });
  assert.deepEqual(
    diagram.trust().find(({ id }) => id === 'resolved'),
    { id: 'resolved', trust: 78, sinceHuman: 100 },
  );
  assert.deepEqual(
    diagram
      .markers()
      .filter(({ id }) => id === 'merge')
      .map(({ text }) => text),
    ['', 'r-l'],
  );
  assert.match(diagram.compile({ target: 'camunda8' }).diagram.xml(), /type="agent-decide"/);
  assert.throws(() => diagram.compile({ target: 'zeebe' }), failure('malformed', /plain, camunda8/));
  assert.deepEqual(schemas().agentic.properties.reflection.enum, ['self', 'cross', 'human']);
});

test('the assistant streams, corrects itself and proposes through a provider in JavaScript', async () => {
  const replies = [
    { action: 'edit', operations: rename('nobody', 'x') },
    { action: 'edit', operations: NOTIFY, message: 'Added it.' },
    { action: 'answer', message: 'Yes.' },
  ];
  const [prompts, progress] = [[], []];
  const provider = {
    async complete(request, { onText }) {
      prompts.push(request.prompt);
      const text = JSON.stringify(replies.shift());
      text.match(/.{1,7}/g).forEach(onText);
      return { text, usage: { inputTokens: 10, outputTokens: 1 } };
    },
  };
  const [diagram, assistant] = [Diagram.open(ORDER), new Assistant(provider)];
  const answer = await assistant.request(diagram, 'notify sales', { onProgress: (told) => progress.push(told) });
  assert.deepEqual([answer.kind, answer.calls, answer.usage.inputTokens], ['edit', 2, 20]);
  assert.deepEqual([...new Set(progress.map(({ type }) => type))], ['calling', 'correcting', 'text']);
  assert.equal(
    progress
      .filter(({ type }) => type === 'text')
      .map(({ text }) => text)
      .join(''),
    'Added it.',
  );

  diagram.apply(rename('check', 'By hand'));
  assert.throws(() => diagram.accept(answer.proposal), failure('stale', /has changed/));
  assert.throws(() => diagram.accept(structuredClone(answer.proposal)), failure('stale', /has changed/));
  diagram.undo();
  assert.match(diagram.accept(structuredClone(answer.proposal)).text, /Notify sales/);
  await new Assistant(provider, { conversation: assistant.conversation }).request(diagram, 'Is it there?');
  assert.match(prompts[2], /User: "notify sales"/);
});

test('a request can be cancelled, and a failing provider is named', async () => {
  const [diagram, control] = [Diagram.open(ORDER), new AbortController()];
  const waiting = new Assistant({ complete: () => new Promise(() => {}) }).request(diagram, 'x', {
    signal: control.signal,
  });
  control.abort();
  await assert.rejects(waiting, { name: 'AbortError' });
  const asking = (complete, options?) => new Assistant({ complete }).request(diagram, 'x', options);
  await assert.rejects(
    asking(() => assert.fail('no route')),
    failure('provider', /no route/),
  );
  await assert.rejects(
    asking(() => ({ text: '[{', stop: 'truncated' })),
    failure('unusable', /cut off/),
  );
  await assert.rejects(
    asking(() => undefined),
    failure('provider', /must return a string/),
  );
  const own = new Error('of the host');
  const onProgress = ({ type }) => assert.notEqual(type, 'text', own);
  const streaming = (_, { onText }) => (onText(ANSWER), ANSWER);
  await assert.rejects(asking(streaming, { onProgress }), (error) => error === own);
  await assert.rejects(
    asking(() => '', { images: [{ mediaType: 'image/png', bytes: '' }] }),
    failure('malformed', /cannot see images/),
  );
});

test('an image may be given as bytes', async (context) => {
  const complete = context.mock.fn(() => ANSWER);
  const images = [{ mediaType: 'image/png', bytes: new Uint8Array([0, 200, 255]) }];
  await new Assistant({ complete, capabilities: { images: true } }).request(Diagram.open(ORDER), 'x', { images });
  assert.equal(complete.mock.calls[0].arguments[0].messages.at(-1).images[0].bytes, 'AMj/');
});

function assertSameAsCommand(file) {
  const command = (words, input?) => spawnSync(BPMN, words, { input, maxBuffer: 1 << 28 });
  const diagram = Diagram.open(readFileSync(file));
  assert.deepEqual(Buffer.from(diagram.bytes()), readFileSync(file));
  assert.equal(diagram.svg(), command(['convert', file, '--to', 'svg', '-o', '-']).stdout.toString(), file);
  assert.equal(diagram.brief(), command(['show', file]).stdout.toString(), file);
  const after_id = diagram.brief().match(/^\s*(\S+) \w*[tT]ask/m)?.[1];
  const batch = [
    { function: 'add_element', arguments: { element: { type: 'task', label: 'Prüfen & more' }, after_id } },
  ];
  const [applied, edited] = [command(['apply', file, '--ops', '-', '-o', '-'], JSON.stringify(batch)), diagram.clone()];
  if (applied.status === 0) edited.apply(batch);
  else assert.throws(() => edited.apply(batch), BpmnError);
  assert.ok(applied.status !== 0 || applied.stdout.equals(edited.bytes()), `apply ${file}`);
  diagram.layout();
  assert.ok(command(['layout', file, '-o', '-']).stdout.equals(diagram.bytes()), `layout ${file}`);
  return applied.status === 0;
}

test("Node gives the command's bytes on the examples", () => {
  assert.ok(
    ['order.bpmn', 'article.bpmn', 'agentic/bug-triage.bpmn']
      .map((name) => assertSameAsCommand(join(ROOT, 'examples', name)))
      .some(Boolean),
  );
});

test("Node gives the command's bytes on every tenth corpus file", { skip: !CORPUS }, (context) => {
  const files = readdirSync(CORPUS, { recursive: true })
    .filter((name) => /\.bpmn(2|20\.xml)?$/.test(name))
    .sort();
  const sample = files.filter((_, at) => at % 10 === 0).map((name) => join(CORPUS, name));
  const readable = sample.filter((file) => spawnSync(BPMN, ['convert', file, '-o', '-']).status !== 2);
  context.diagnostic(`${readable.length} files, ${readable.filter(assertSameAsCommand).length} of them edited`);
  assert.ok(readable.length >= 100);
});

test('the packed package works in a new project, under tsc --strict', () => {
  const project = temporaryFolder();
  const run = (command, ...words) => execFileSync(command, words, { cwd: project, encoding: 'utf8' }).trim();
  writeFileSync(join(project, 'package.json'), '{"type": "module"}');
  run('npm', 'install', '--offline', '--no-audit', '--no-fund', run('npm', 'pack', '--silent', join(ROOT, 'js/wasm')));
  const snippet = readFileSync(join(ROOT, 'js/wasm/README.md'), 'utf8').split('```ts\n')[1].split('```')[0];
  const misuse = `// @ts-expect-error
    export const wrong = () => diagram.apply([{ function: 'delete_element', arguments: { id: 'x' } }]);`;
  writeFileSync(join(project, 'main.ts'), `${snippet}\n${misuse}\n`);
  run(
    process.execPath,
    join(ROOT, 'js/node_modules/typescript/bin/tsc'),
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    'main.ts',
  );
  assert.match(run(process.execPath, 'main.js'), /^added user task "Approve claim"/);
});
