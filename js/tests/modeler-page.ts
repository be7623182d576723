// Drives the modeler's page. BPMN_SHOTS names a folder for a screenshot of each state.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { browser, FIREFOX, modelerServer, scriptedModel, temporaryFolder } from './support.js';

export const KEY = 'sk-kept-on-the-server';

/** How long a state may take to come about, on a busy machine too. */
const PATIENCE_MS = 30_000;

/** Repeats a check until it passes, and returns its result. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Starts a scripted model, a server that offers it, and a browser. */
export async function modelerPages() {
  const model = await scriptedModel();
  const ownUrl = await modelerServer([`compatible:scripted@${model.url}/v1`], { BPMN_API_KEY: KEY });
  const downloads = temporaryFolder();
  const launched = await browser(downloads);

  /** Holds the model's replies back until the returned function is called. */
  function holdReplies() {
    let release;
    model.hold = new Promise((resolve) => (release = resolve));
    return release;
  }

  /** Opens the page in a new browser profile, or as a tab `beside` a page. Errors other than `expected` fail the test. */
  async function openModeler(context, { beside, url = ownUrl, width = 1400, height = 760, expected = /^$/ } = {}) {
    const profile = beside?.context() ?? (await launched.newContext({ viewport: { width, height } }));
    const page = await profile.newPage();
    const errors = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('dialog', (dialog) => dialog.accept());
    context.after(async () => {
      [model.replies, model.hold] = [[], undefined];
      await page.close();
      assert.deepEqual(
        errors.filter((error) => !expected.test(error)),
        [],
      );
    });
    await page.goto(url);
    await page.locator('#name:not(:empty)').waitFor();
    return actionsOn(page, model, downloads);
  }

  return { model, holdReplies, openModeler };
}

/** Returns the file that appears in a folder, and removes it. Firefox writes a file under another name at first. */
function takeDownload(folder) {
  return eventually(() => {
    const [name, ...others] = readdirSync(folder);
    assert.ok(name && !name.endsWith('.part') && others.length === 0, 'no download has finished');
    const bytes = readFileSync(join(folder, name));
    assert.ok(bytes.length > 0);
    rmSync(join(folder, name));
    return { name, bytes };
  });
}

function actionsOn(page, model, downloads) {
  const button = (name) => page.getByRole('button', { name, exact: typeof name === 'string' });
  const shape = (id) => page.locator(`#canvas .djs-element[data-element-id="${id}"]`);
  const request = page.getByLabel('Request', { exact: true });
  const choose = (name, content) =>
    page.locator('#file').setInputFiles({ name, buffer: Buffer.from(content), mimeType: 'text/xml' });

  /** Returns the file that `start` makes the page download. */
  async function downloadBy(start) {
    // Playwright does not hear of Firefox's downloads from a blob.
    if (FIREFOX) return start().then(() => takeDownload(downloads));
    const [file] = await Promise.all([page.waitForEvent('download'), start()]);
    return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
  }

  return {
    page,
    button,
    shape,
    request,
    choose,
    downloadBy,
    download: (format) => downloadBy(() => button(format).click()),
    /** Returns the text of the file, downloaded with a key. */
    saved: async () => (await downloadBy(() => page.keyboard.press('Control+s'))).bytes.toString(),
    said: (who, hasText) => page.locator(`#log .${who}`, { hasText }).last().waitFor(),
    async open(name, content) {
      await choose(name, content);
      await page.getByRole('heading', { name, exact: true }).waitFor();
    },
    /** Opens the label of a shape for typing, with a double click. */
    async editLabel(id) {
      await shape(id).dblclick();
      // In Firefox, Playwright sends two single clicks.
      if (FIREFOX) await shape(id).dispatchEvent('dblclick');
      await page.locator('.djs-direct-editing-content:focus').waitFor();
    },
    /** Replaces the text of a field key by key. After `fill`, Firefox fires no `change`. */
    async typeInto(field, text) {
      await field.press('Control+a');
      await page.keyboard.type(text);
    },
    async reload() {
      await page.reload();
      await page.locator('#name:not(:empty)').waitFor();
    },
    async ask(text, ...replies) {
      model.replies.push(...replies);
      await page.locator('#send:enabled').waitFor();
      await request.fill(text);
      await page.keyboard.press('Enter');
    },
    /** Waits until all of `inner` lies within the element that the selector `outer` finds. */
    inSight: (inner, outer = '#canvas') =>
      eventually(async () => {
        const [box, frame] = [await inner.boundingBox(), await page.locator(outer).boundingBox()];
        const fitsAcross = box.x >= frame.x && box.x + box.width <= frame.x + frame.width + 1;
        const fitsDown = box.y >= frame.y && box.y + box.height <= frame.y + frame.height + 1;
        assert.ok(fitsAcross && fitsDown, `${JSON.stringify(box)} is not within ${JSON.stringify(frame)}`);
      }),
    async shot(name) {
      if (!process.env.BPMN_SHOTS) return;
      await sleep(400);
      await page.screenshot({ path: join(process.env.BPMN_SHOTS, `${name}.png`) });
    },
  };
}
