// Builds the wasm package, the bpmn-js module and the modeler's page.

import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { writeLicences } from './licences.js';
import { cargoForWasm } from './toolchain.js';
import { typesOf } from './types.js';

const GENERATED = 'wasm/src/generated';

function run(command: string, words: string[]): void {
  execFileSync(command, words, { stdio: 'inherit' });
}

/** Builds one wasm file, and returns the glue that goes with it. */
function buildWasm(name: string, ...features: string[]): string {
  const wasm = join(cargoForWasm('build', '--profile', 'wasm', ...features), 'wasm', 'bpmn_wasm.wasm');
  run('cargo', ['run', '--locked', '-q', '-p', 'bpmn-bindgen', '--', wasm, GENERATED]);
  // In the order of their names, the copies of a generic function lie together, and so compress better.
  const bound = `${GENERATED}/bpmn_wasm_bg.wasm`;
  const passes = ['--reorder-functions-by-name', '--strip-debug'];
  run(process.execPath, ['node_modules/binaryen/bin/wasm-opt', bound, ...passes, '-o', `wasm/dist/${name}`]);
  return readFileSync(`${GENERATED}/bpmn_wasm.js`, 'utf8');
}

/** Wraps the glue in a function, so that a fresh instance can replace one that has trapped. */
async function generateSources(): Promise<void> {
  const [script, types] = ['js', 'd.ts'].map((extension) =>
    readFileSync(`${GENERATED}/bpmn_wasm.${extension}`, 'utf8'),
  );
  const glue = `export function createGlue() {\n${script}\nreturn wasm_bindgen;\n}\n`;
  const namespace = types?.split('declare type InitInput')[0]?.replace('declare namespace', 'export declare namespace');
  const signature = `export declare function createGlue():
    typeof wasm_bindgen & { initSync(from: { module: WebAssembly.Module }): unknown };`;
  writeFileSync(`${GENERATED}/glue.js`, glue);
  // A host's TypeScript knows `Symbol.dispose` only with the newest `lib`.
  writeFileSync(`${GENERATED}/glue.d.ts`, `${namespace?.replaceAll('[Symbol.dispose](): void;', '')}\n${signature}\n`);
  ['js', 'd.ts'].forEach((extension) => rmSync(`${GENERATED}/bpmn_wasm.${extension}`));

  const wasm = (await import(`../${GENERATED}/glue.js`)).createGlue();
  wasm.initSync({ module: readFileSync('wasm/dist/bpmn.wasm') });
  const { schemas } = JSON.parse(new wasm.Session({}).call(JSON.stringify({ method: 'schemas' })));
  writeFileSync(`${GENERATED}/types.ts`, await typesOf(schemas.api));
}

for (const folder of [GENERATED, 'wasm/dist', 'module/dist', 'modeler/dist']) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
}
if (buildWasm('bpmn-small.wasm', '--no-default-features') !== buildWasm('bpmn.wasm'))
  throw new Error('The two wasm files need different glue, and the package has only one.');
writeLicences();
await generateSources();
run(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'wasm']);
['glue.js', 'glue.d.ts'].forEach((file) => copyFileSync(`${GENERATED}/${file}`, `wasm/dist/generated/${file}`));
copyFileSync('wasm/dist/bpmn.wasm', 'modeler/dist/bpmn.wasm');
run(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'module']);

copyFileSync('modeler/src/index.html', 'modeler/dist/index.html');
const loader = { '.woff2': 'dataurl', '.woff': 'empty', '.ttf': 'empty', '.eot': 'empty', '.svg': 'empty' } as const;
await build({
  entryPoints: ['modeler/src/app.ts', 'modeler/src/app.css'],
  outdir: 'modeler/dist',
  bundle: true,
  minify: true,
  format: 'esm',
  loader,
});
