// Holds the npm packages' types, the programs' flags and the MCP tools to what each release offered.
//
// Usage: `main.ts check BIN_DIR`, or `main.ts print BIN_DIR [JS_DIR]` to record a release in testdata/released.

import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { flagFacts, toolFacts } from './programs.js';
import { typeFacts } from './types.js';

const RELEASED = '../testdata/released';

const [action, programs = '', packages = '.'] = process.argv.slice(2);
const facts = new Set([
  ...typeFacts('bpmn-wasm', resolve(packages, 'wasm/dist/index.d.ts')),
  ...typeFacts('bpmn-js-assist', resolve(packages, 'module/dist/index.d.ts')),
  ...flagFacts(join(programs, 'bpmn')),
  ...flagFacts(join(programs, 'bpmn-modeler')),
  ...(await toolFacts(join(programs, 'bpmn'))),
]);

if (action === 'print') {
  console.log([...facts].sort().join('\n'));
} else {
  const releases = readdirSync(RELEASED);
  if (releases.length === 0) throw new Error(`${RELEASED} records no release`);
  for (const release of releases) {
    const promised = readFileSync(join(RELEASED, release), 'utf8').trimEnd().split('\n');
    const broken = promised.filter((fact) => !facts.has(fact));
    for (const fact of broken) console.error(`no longer true: ${fact}`);
    console.log(`${release}: ${promised.length - broken.length} of ${promised.length} facts hold`);
    if (broken.length > 0) process.exitCode = 1;
  }
}
