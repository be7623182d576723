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

/**
 * A Chat Completions server that streams the queued replies. It holds the end of each back while `hold` is pending.
 * A reply with a `status` is an error, with any `headers`.
 */
export async function scriptedModel() {
  const model = { replies: [], requests: [], hold: undefined, hungUp: 0, url: '' };
  model.url = await listening(async (request, response) => {
    model.requests.push({ headers: request.headers, body: Buffer.concat(await request.toArray()).toString() });
    const reply = model.replies.shift();
    if (reply?.status)
      return response.writeHead(reply.status, reply.headers).end(JSON.stringify({ error: { message: reply.message } }));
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

/** Starts the modeler's server, and returns its address and a way to end it early. */
export async function startModeler(models, env = {}, flags = ['--port', '0']) {
  const words = ['--assets', join(ROOT, 'js/modeler/dist'), ...flags, ...models.flatMap((model) => ['--model', model])];
  const server = spawn(join(dirname(BPMN), 'bpmn-modeler'), words, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(server, 'exit');
  after(() => server.kill());
  // A test file that fails while it loads runs no hooks, and the runner would wait for the server's output forever.
  process.once('exit', () => server.kill());
  const failed = exited.then(([status]) => Promise.reject(new Error(`the server exited with ${status}`)));
  const [line] = await Promise.race([once(createInterface(server.stdout), 'line'), failed]);
  // A hook that fails skips the later ones, and the server must not keep the test file running then.
  [server, server.stdout].forEach((handle) => handle.unref());
  return { url: line.split(' ').at(-1), stop: () => server.kill() && exited };
}

export async function modelerServer(models, env = {}) {
  return (await startModeler(models, env)).url;
}

/** The path of a Firefox to test in. Without it, the tests use Chromium. */
export const FIREFOX = process.env.FIREFOX;

/** Keeps Firefox from reporting, updating and fetching in the background. */
const QUIET_FIREFOX = {
  'app.normandy.enabled': false,
  'app.update.disabledForTesting': true,
  'browser.region.network.url': '',
  'browser.safebrowsing.downloads.enabled': false,
  'browser.safebrowsing.malware.enabled': false,
  'browser.safebrowsing.phishing.enabled': false,
  'datareporting.healthreport.uploadEnabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'dom.push.connection.enabled': false,
  'extensions.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.dns.disablePrefetch': true,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
  'toolkit.telemetry.enabled': false,
};

async function launchFirefox(executablePath, downloadsPath) {
  // Later releases of Playwright send a WebDriver BiDi command that Firefox ESR does not know.
  const { firefox } = await import('playwright-for-firefox');
  // A release build heeds the setting for the server of its remote settings only with this variable.
  const env = { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' };
  return firefox.launch({
    channel: 'moz-firefox',
    executablePath,
    env,
    downloadsPath,
    // The panel of downloads would take the focus, and the fields of a window without it fire no `change`.
    firefoxUserPrefs: {
      ...QUIET_FIREFOX,
      'browser.download.alwaysOpenPanel': false,
      'browser.download.panel.shown': true,
    },
  });
}

function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim();
  return chromium.launch({ executablePath, args: ['--disable-quic'] });
}

/** `downloads` is the folder in which Firefox saves files. */
export async function browser(downloads?) {
  const launched = await (FIREFOX ? launchFirefox(FIREFOX, downloads) : launchChromium());
  after(() => launched.close());
  return launched;
}
