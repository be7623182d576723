import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const example = (name) => readFileSync(join(ROOT, 'examples', name));
export const ORDER = example('order.bpmn');
export const NOTIFY = JSON.parse(example('notify-sales.json').toString());

/** The command, from `cargo build --workspace --bins --examples` unless BPMN names it. The modeler's server lies beside it. */
export const BPMN =
  process.env.BPMN ??
  join(
    JSON.parse(execFileSync('cargo', ['metadata', '--no-deps', '--format-version=1']).toString()).target_directory,
    'debug/bpmn',
  );

/** A folder of outside files. The tests that need it are skipped without it. */
export const CORPUS = process.env.BPMN_CORPUS;

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'bpmn-test-'));
  after(() => rmSync(folder, { recursive: true }));
  return folder;
}

export async function listening(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A Chat Completions server that streams the queued replies. It holds the end of each back while `hold` is pending. */
export async function scriptedModel() {
  const model = { replies: [], requests: [], hold: undefined, hungUp: 0, url: '' };
  model.url = await listening(async (request, response) => {
    model.requests.push({ headers: request.headers, body: Buffer.concat(await request.toArray()).toString() });
    const reply = model.replies.shift();
    if (reply?.status)
      return response.writeHead(reply.status).end(JSON.stringify({ error: { message: reply.message } }));
    const send = (delta, finish_reason) =>
      response.write(`data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`);
    response.on('close', () => (model.hungUp += Number(!response.writableEnded)));
    response.writeHead(200, { 'Content-Type': 'text/event-stream' });
    const text = JSON.stringify(reply);
    send({ content: text.slice(0, -6) });
    await model.hold;
    send({ content: text.slice(-6) }, 'stop');
    response.end('data: [DONE]\n\n');
  });
  return model;
}

export async function modelerServer(models, env = {}) {
  const words = [
    '--assets',
    join(ROOT, 'js/modeler/dist'),
    '--port',
    '0',
    ...models.flatMap((model) => ['--model', model]),
  ];
  const server = spawn(join(dirname(BPMN), 'bpmn-modeler'), words, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  after(() => server.kill());
  const [line] = await once(createInterface(server.stdout), 'line');
  return line.split(' ').at(-1);
}

export async function browser() {
  const executablePath = process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim();
  const launched = await chromium.launch({ executablePath, args: ['--disable-quic'] });
  after(() => launched.close());
  return launched;
}
