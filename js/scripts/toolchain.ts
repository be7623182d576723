import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

export const TARGET = 'wasm32-unknown-unknown';

/** conda-forge has the compiler and the wasm library at this one version. */
const CONDA_RUST = '1.96.0';

/** Runs a cargo command on bpmn-wasm, and returns the folder that it builds in. */
export function cargoForWasm(command: string, ...words: string[]): string {
  const metadata = execFileSync('cargo', ['metadata', '--no-deps', '--format-version=1'], { encoding: 'utf8' });
  // A folder of its own, since the compiler may be another.
  const folder = join(JSON.parse(metadata).target_directory, 'js');
  const options = ['--locked', '-p', 'bpmn-wasm', '--target', TARGET, '--target-dir', folder];
  execFileSync('cargo', [command, ...options, ...words], { stdio: 'inherit', env: wasmEnvironment() });
  return join(folder, TARGET);
}

/** The environment in which `cargo` can build for wasm. It installs what is missing, with rustup or else micromamba. */
function wasmEnvironment(): NodeJS.ProcessEnv {
  const library = execFileSync('rustc', ['--print', 'target-libdir', '--target', TARGET], { encoding: 'utf8' }).trim();
  const conda = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'bpmn-build', `rust-${CONDA_RUST}`);
  const succeeds = (command: string, ...words: string[]): boolean =>
    spawnSync(command, words, { stdio: 'inherit' }).status === 0;
  if (existsSync(library) || (!existsSync(conda) && succeeds('rustup', 'target', 'add', TARGET))) {
    return process.env;
  }
  const packages = [`rust=${CONDA_RUST}`, `rust-std-${TARGET}=${CONDA_RUST}`];
  if (
    !existsSync(conda) &&
    !succeeds('micromamba', 'create', '-q', '-y', '-p', conda, '-c', 'conda-forge', ...packages)
  ) {
    throw new Error(`Rust cannot build for wasm here. Run \`rustup target add ${TARGET}\`, or install micromamba.`);
  }
  return { ...process.env, PATH: join(conda, 'bin') + delimiter + process.env.PATH };
}
