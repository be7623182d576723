// What a host decides in JavaScript: its settings, its own rules and extensions, and the small wasm file.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { Assistant, Diagram, init, Project, schemas } from 'bpmn-wasm';
import { NOTIFY, ORDER, ROOT } from './support.js';

await init();

const update = (new_element) => [{ function: 'update_element', arguments: { new_element } }];
const failure = (kind, message) => ({ name: 'BpmnError', kind, message });
const UNLABELLED = ORDER.toString().replace(' name="Check credit"', '');

const noShouting = {
  name: 'no-shouting',
  severity: 'error',
  check: ({ id, label }) =>
    label?.endsWith('!') && {
      message: `"${label}" shouts`,
      hint: 'drop the mark',
      fixes: [
        { title: 'calm it', operations: update({ id, label: label.replace(/!+$/, '') }) },
        { title: 'shout more', operations: update({ id, label: `${label}!` }) },
      ],
    },
};

const NAMESPACE = 'https://example.com/cost';
const cost = {
  key: 'x_cost',
  namespace: NAMESPACE,
  schema: { type: 'integer', minimum: 0 },
  read: ({ attributes }) => Number(attributes.euros),
  write(euros, type) {
    if (!/task$/i.test(type)) throw new Error('only tasks cost money');
    return { attributes: { euros: String(euros) }, elements: [{ namespace: NAMESPACE, name: 'checked' }] };
  },
  brief: (euros) => `costs ${euros}`,
  badge: (euros) => `€${euros}`,
};

test('a bpmn.toml sets the rules, for the file at its path too, and other options override it', () => {
  const config = '[rules]\nlabel-required = "error"\n\n[[ignore]]\nfiles = ["drafts/*"]\n';
  const severities = (options) =>
    Diagram.open(UNLABELLED, { config, ...options })
      .check()
      .map((it) => it.severity);
  assert.deepEqual([{}, { path: 'drafts/a.bpmn' }, { policy: {} }].map(severities), [['error'], [], ['warning']]);
  assert.equal(Diagram.open(ORDER, { config: 'engine = "operaton"' }).engine(), 'operaton');
  assert.throws(
    () => Diagram.open(ORDER, { config: '[rules]\nlabel = "off"' }),
    failure('malformed', /^bpmn.toml: .*`label`/),
  );
});

test('a custom rule refuses an edit, is under the policy, and offers the fixes that work', () => {
  const shout = update({ id: 'check', label: 'Check!' });
  assert.throws(
    () => Diagram.open(ORDER, { customRules: [noShouting] }).apply(shout),
    failure('refused', /no-shouting.*drop the mark/),
  );
  const diagram = Diagram.open(ORDER, { customRules: [noShouting], policy: { rules: { 'no-shouting': 'warning' } } });
  diagram.apply(shout);
  const [{ elements, fixes }] = diagram.check();
  assert.deepEqual([elements, fixes.map(({ title }) => title)], [['check'], ['calm it']]);
  diagram.fixAll();
  assert.equal(diagram.xml(), ORDER.toString().replace('Check credit', 'Check'));
});

test('a rule sees the neighbours, the lane and the parts of an element', () => {
  const seen = [];
  const check = (element, all) => void (element.id === 'wait' && seen.push(element, all.get(element.incoming[0])));
  const process = [
    { type: 'startEvent', id: 'go', lane_id: 'desk' },
    { type: 'intermediateCatchEvent', id: 'wait', timer: { type: 'duration', value: 'P1D' } },
  ];
  Diagram.fromOutline({ lanes: [{ id: 'desk' }], process }, { customRules: [{ name: 'look', check }] }).check();
  const [{ type, lane, parts }, flow] = seen;
  assert.deepEqual(
    [type, lane, parts[0].children[0].text, flow.attributes.sourceRef],
    ['intermediateCatchEvent', 'desk', 'P1D', 'go'],
  );
});

test('a rule that fails in any way fails that call only, even where problems are allowed', () => {
  const thrown = new Error('no licence');
  const faults = [
    [
      () => {
        throw thrown;
      },
      /`moody` at `\w+`: no licence/,
    ],
    [async () => 'late', /must be synchronous/],
    [() => ({ text: 'wrong key' }), /unknown field `text`/],
    [() => Diagram.open(ORDER), /cannot call bpmn-wasm/],
  ];
  for (const [fault, message] of faults) {
    let check = () => undefined;
    const customRules = [{ name: 'moody', check: () => check() }];
    const diagram = Diagram.open(ORDER, { customRules, allowProblems: true });
    diagram.apply(NOTIFY);
    const edited = diagram.xml();
    check = fault;
    assert.throws(() => diagram.apply(update({ id: 'check', label: 'Vet' })), failure('refused', message));
    assert.throws(() => diagram.check(), fault === faults[0][0] ? { cause: thrown } : failure('refused', message));
    assert.equal(diagram.xml(), edited);
    diagram.undo();
    assert.deepEqual(Buffer.from(diagram.bytes()), ORDER);
  }
});

test('a rule or an extension that cannot work is refused when the diagram is opened', () => {
  const refused = (options, message) =>
    assert.throws(() => Diagram.open(ORDER, options), failure('malformed', message));
  refused({ customRules: [{ name: 'unreachable', check() {} }] }, /a rule `unreachable` already/);
  refused({ customRules: [{ name: 'empty' }] }, /check\(\)/);
  refused({ customExtensions: [{ ...cost, key: 'label' }] }, /`label` has a meaning/);
});

test("a custom extension's data is written, read, checked, drawn, offered to a model and removed", async () => {
  const options = { customExtensions: [cost] };
  const diagram = Diagram.open(ORDER, options);
  const set = (id, x_cost) => update({ id, x_cost });
  const reply = JSON.stringify({ action: 'edit', message: 'Done.', operations: set('check', 12) });
  const complete = ({ prompt }) => (assert.match(prompt, /x_cost/), reply);
  diagram.accept((await new Assistant({ complete }).request(diagram, 'The check costs 12.')).proposal);
  assert.match(diagram.xml(), /id="check".* cost:euros="12"[^]*<cost:checked \/>/);
  assert.match(JSON.stringify(diagram.outline().outline), /"x_cost":12/);
  assert.match(diagram.brief(), / check .* costs 12$/m);
  assert.match(diagram.svg(), />€12</);
  assert.match(JSON.stringify(schemas(options).tools), /x_cost/);
  assert.throws(() => diagram.apply(set('check', -1)), failure('malformed', /x_cost/));
  assert.throws(() => diagram.apply(set('approved', 1)), failure('refused', /only tasks cost money/));
  diagram.apply(set('check', null));
  assert.equal(diagram.xml(), ORDER.toString());
});

test('diagrams are merged, and checked and changed as a project', () => {
  const [base, ours, theirs] = [0, 1, 2].map(() => Diagram.open(ORDER));
  ours.apply(update({ id: 'check', label: 'Vet' }));
  theirs.apply([...update({ id: 'check', label: 'Screen' }), ...NOTIFY]);
  assert.deepEqual(
    ours.merge(base, theirs).conflicts.map(({ name }) => name),
    ['check/label'],
  );
  assert.match(ours.mergeSvg(base, theirs), />Screen</);
  assert.equal(ours.merge(base, theirs, { others: 'theirs' }).diagram.xml(), theirs.xml());

  const caller = Diagram.fromOutline([{ type: 'callActivity', id: 'call', label: 'Call', called_element: 'nobody' }]);
  const project = new Project({ 'order.bpmn': base, 'caller.bpmn': caller });
  assert.ok(project.check().findings.some(({ rule, file }) => rule === 'unresolved-call' && file === 'caller.bpmn'));
  assert.deepEqual(
    project.find({ label: 'Check credit' }).map(({ file }) => file),
    ['order.bpmn'],
  );
  const { files } = project.plan({ rename: { kind: 'process', from: 'nobody', to: 'somebody' } });
  assert.match(files[0].xml, /calledElement="somebody"/);
  assert.ok('index.html' in project.pages());
});

test('the small wasm file gives the same bytes, and says what it lacks', () => {
  const program = `import { readFileSync } from 'node:fs';
    import { Assistant, Diagram, init } from 'bpmn-wasm';
    await init(new URL(import.meta.resolve('bpmn-wasm/bpmn-small.wasm')));
    const [file, batch] = JSON.parse(readFileSync(0, 'utf8'));
    const diagram = Diagram.open(Buffer.from(file, 'latin1'));
    diagram.apply(batch);
    diagram.layout();
    const calls = [() => diagram.svg(), () => new Assistant({}).request(diagram, 'Hello'), () => Diagram.open(file, { config: '' })];
    const lacks = await Promise.all(calls.map((call) => (async () => call())().catch(({ message }) => message)));
    console.log(JSON.stringify([Buffer.from(diagram.bytes()).toString('latin1'), diagram.check(), lacks]));`;
  const file = UNLABELLED.replace('UTF-8', 'ISO-8859-1').replace('Ship', 'Expédier');
  const input = JSON.stringify([file, NOTIFY]);
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', program], {
    input,
    cwd: join(ROOT, 'js'),
  });
  const [bytes, problems, lacks] = JSON.parse(output.toString());
  const full = Diagram.open(Buffer.from(file, 'latin1'));
  full.apply(NOTIFY);
  full.layout();
  assert.deepEqual([bytes, problems], [Buffer.from(full.bytes()).toString('latin1'), full.check()]);
  lacks.forEach((message) => assert.match(message, /small build/));
});

test('the packages carry their licences', () => {
  const packed = execFileSync('npm', ['pack', '--dry-run', '--json', '-w', 'wasm', '-w', 'module'], {
    cwd: join(ROOT, 'js'),
  });
  const licences = JSON.parse(packed.toString()).map(({ files }) =>
    files
      .map(({ path }) => path)
      .filter((path) => path.startsWith('LICENSE'))
      .sort(),
  );
  assert.deepEqual(licences, [
    ['LICENSE-APACHE', 'LICENSE-MIT', 'LICENSE-THIRD-PARTY'],
    ['LICENSE-APACHE', 'LICENSE-MIT'],
  ]);
});
