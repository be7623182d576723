import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { TARGET } from './toolchain.js';

interface Crate {
  name: string;
  version: string;
  license: string;
  source: string | null;
  manifest_path: string;
}

/** Puts our licences into both packages, and those of the crates in the wasm files into theirs. npm packs no links. */
export function writeLicences(): void {
  for (const folder of ['wasm', 'module']) {
    ['LICENSE-APACHE', 'LICENSE-MIT'].forEach((file) => copyFileSync(join('..', file), join(folder, file)));
  }
  const cargo = (...words: string[]): string =>
    execFileSync('cargo', [...words, '--locked'], { encoding: 'utf8', maxBuffer: Infinity });
  const linked = cargo('tree', '-p=bpmn-wasm', `--target=${TARGET}`, '--edges=normal,no-proc-macro', '--prefix=none');
  const names = new Set(linked.split('\n').map((line) => line.split(' ', 2).join(' ')));
  const all: Crate[] = JSON.parse(cargo('metadata', '--format-version=1', `--filter-platform=${TARGET}`)).packages;
  const others = all.filter(({ name, version, source }) => source && names.has(`${name} v${version}`));
  writeFileSync('wasm/LICENSE-THIRD-PARTY', others.map(notice).join('\n\n'));
}

function notice({ name, version, license, manifest_path }: Crate): string {
  const folder = dirname(manifest_path);
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name),
  );
  const texts = files.map((file) => readFileSync(join(folder, file.name), 'utf8').trim());
  return [`===== ${name} ${version} (${license}) =====`, ...texts].join('\n\n');
}
