// Prints what a browser downloads for the wasm build, beside the modeler that it is embedded in.

import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';

const FILES = [
  'wasm/dist/bpmn.wasm',
  'wasm/dist/bpmn-small.wasm',
  'node_modules/bpmn-js/dist/bpmn-modeler.production.min.js',
];

for (const file of FILES) console.log(`${gzipSync(readFileSync(file)).length} bytes gzipped: ${file}`);
