// bpmn-wasm is empty on any other target, so clippy has to see it on this one.

import { cargoForWasm } from './toolchain.js';

cargoForWasm('clippy', '--', '-D', 'warnings');
cargoForWasm('clippy', '--no-default-features', '--', '-D', 'warnings');
