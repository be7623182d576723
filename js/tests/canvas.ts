// Opens a host's page in the browser, and looks at its canvas.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { BPMN, browser, listening, ROOT } from './support.js';

export const operation = (name, words) => ({ function: name, arguments: words });
export const fixture = (name) => readFileSync(join(ROOT, 'js/tests/fixtures', name));

/** Serves `host.ts` with the given options, such as `modeler=camunda8`. */
export async function hostPage(query = '') {
  const loader = { '.woff2': 'empty', '.woff': 'empty', '.ttf': 'empty', '.eot': 'empty', '.svg': 'empty' };
  const entryPoints = [join(ROOT, 'js/tests/host.ts')];
  const bundle = await build({ entryPoints, bundle: true, format: 'esm', write: false, outdir: 'out', loader });
  const files = {
    '/': `<link rel="stylesheet" href="host.css"><div id="panel" style="float:right;width:300px;height:700px"></div>
      <div id="live" style="height:600px;margin-right:300px"></div><div id="fresh" style="height:600px"></div>
      <script type="module" src="host.js"></script>`,
    '/host.js': bundle.outputFiles[0].text,
    '/host.css': bundle.outputFiles[1].text,
    '/bpmn.wasm': readFileSync(join(ROOT, 'js/wasm/dist/bpmn.wasm')),
    '/bpmn-small.wasm': readFileSync(join(ROOT, 'js/wasm/dist/bpmn-small.wasm')),
  };
  const url = await listening((request, response) => {
    const [path] = request.url.split('?');
    const type = { '/': 'text/html; charset=utf-8', '/host.css': 'text/css' }[path] ?? 'text/javascript';
    response.writeHead(200, { 'Content-Type': type }).end(files[path]);
  });
  const page = await (await browser()).newPage();

  /** Runs the body of an async function in the page. */
  const inPage = (body, given?) =>
    page.evaluate(`(async (given, assist, stack, registry, modeling) => { ${body} })(${JSON.stringify(given)},
      ...['assist', 'commandStack', 'elementRegistry', 'modeling'].map((name) => modeler.get(name)))`);
  const load = async (options = query) => {
    await page.goto(`${url}/?${options}`);
    await page.waitForFunction('window.picture');
  };
  const base64 = (bytes) => Buffer.from(bytes).toString('base64');
  const open = (bytes) => inPage('return assist.open(Uint8Array.fromBase64(given))', base64(bytes));
  const saved = async () => Buffer.from(await inPage('return (await assist.diagram()).bytes().toBase64()'), 'base64');
  const text = async () => (await saved()).toString();
  // bpmn-js writes down the place of any label that it redraws. The canvas shows whether that is the same.
  const ownXml = async () =>
    (await inPage('return (await modeler.saveXML({ format: true })).xml')).replace(
      /<\w+:BPMNLabel[^>]*?(\/>|>[^]*?<\/\w+:BPMNLabel>)/g,
      '',
    );
  const state = async () => ({
    canvas: await inPage('return picture(modeler)'),
    xml: (await ownXml()).split(/\s*\n\s*/),
  });

  /** The live canvas ends up as a fresh import of the command's result would, and one undo restores it. */
  async function assertMirrored(bytes, batch) {
    await open(bytes);
    const [before, file] = [await state(), await saved()];
    const expected = execFileSync(
      'sh',
      ['-c', '"$0" apply - --ops /dev/fd/3 -o - 3<<EOF\n$1\nEOF', BPMN, JSON.stringify(batch)],
      { input: file, stdio: 'pipe' },
    );
    await inPage('errors.length = 0; await assist.apply(given)', batch);
    const wanted = await inPage(
      'await fresh.get("assist").open(Uint8Array.fromBase64(given)); return picture(fresh)',
      base64(expected),
    );
    const after = await state();
    assert.deepEqual(after.canvas, wanted);
    assert.equal(await text(), expected.toString());
    assert.deepEqual(await saved(), expected);
    assert.equal(await inPage('stack.undo(); return stack.canUndo()'), false);
    assert.deepEqual([await state(), await saved()], [before, file]);
    await inPage('stack.redo()');
    assert.deepEqual([await state(), await inPage('return errors')], [after, []]);
  }

  await load();
  return { page, load, inPage, open, saved, text, state, assertMirrored };
}

const ORDER = readFileSync(join(ROOT, 'examples/order.bpmn'));
const TRIAGE = readFileSync(join(ROOT, 'examples/agentic/bug-triage.bpmn'));
const extract = operation('extract_subprocess', { first_id: 'pack', last_id: 'ship', label: 'Packing' });
const rename = (element_id, new_id) => operation('rename_id', { element_id, new_id });

/** An edit of each sort that needs something else of the canvas. */
export const BATCHES = {
  'an insertion': [ORDER, JSON.parse(readFileSync(join(ROOT, 'examples/notify-sales.json'), 'utf8'))],
  'a deletion and a retype': [
    ORDER,
    [
      operation('delete_element', { element_id: 'pack' }),
      operation('update_element', { new_element: { id: 'check', type: 'scriptTask' } }),
    ],
  ],
  'a new id': [ORDER, [rename('check', 'vet')]],
  'a swap of ids': [ORDER, [rename('check', 'spare'), rename('pack', 'check'), rename('spare', 'pack')]],
  'a boundary event': [
    ORDER,
    [
      operation('attach_event', {
        host_id: 'ship',
        event: { label: 'Late', timer: { type: 'duration', value: 'P1D' } },
      }),
    ],
  ],
  'a sub-process': [ORDER, [extract]],
  'a first pool': [
    readFileSync(join(ROOT, 'examples/article.bpmn')),
    [operation('add_element', { element: { type: 'pool', label: 'Reader' } })],
  ],
  'a lane': [
    TRIAGE,
    [
      operation('add_element', { element: { type: 'lane', id: 'qa', label: 'QA' }, after_id: 'user' }),
      operation('move_to_lane', { element_ids: ['validate'], lane_id: 'qa' }),
    ],
  ],
  'a new process': [
    TRIAGE,
    [
      operation('replace_process', {
        // Camunda's modelers would write this down if the new process left it open.
        executable: true,
        process: [{ type: 'startEvent' }, { type: 'task', label: 'Work' }, { type: 'endEvent' }],
      }),
    ],
  ],
};
