// What the page asks of its server.

import type { Operation } from 'bpmn-wasm';

const STOPPED =
  'The server stopped before it had an answer. Start it again and send once more. Your work here is kept.';

/** As Rust stores it, with the bytes in base 64. */
export interface Image {
  media_type: string;
  bytes: string;
}

export interface Model {
  name: string;
  images: boolean;
}

export interface Asked {
  model: string;
  xml: string;
  text: string;
  images: Image[];
  conversation?: unknown;
}

export interface Answer {
  text: string;
  operations: Operation[] | null;
  conversation: unknown;
}

export interface Progress {
  calling?: true;
  text?: string;
  status?: string;
  /** The call failed, and the words so far are void. */
  retrying?: true;
}

async function call(route: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(route, init).catch((error) => {
    init?.signal?.throwIfAborted();
    throw new Error('The server does not answer. Start it again, and your work here is kept.', { cause: error });
  });
  if (response.status === 413) throw new Error('The diagram and the images are too large for one request.');
  if (!response.ok) throw new Error(`The server refused (${response.status}): ${await response.text()}`);
  return response;
}

export async function models(): Promise<Model[]> {
  return (await call('models')).json();
}

export async function ask(
  asked: Asked,
  signal: AbortSignal,
  onProgress: (progress: Progress) => void,
): Promise<Answer> {
  const response = await call('chat', {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(asked),
    signal,
  });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  const read = () =>
    reader?.read().catch((cause) => {
      signal.throwIfAborted();
      throw new Error(STOPPED, { cause });
    });
  let unfinished = '';
  for (let chunk = await read(); chunk?.value !== undefined; chunk = await read()) {
    const lines = (unfinished + chunk.value).split('\n');
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      const { answer, error, ...progress }: Progress & { answer?: Answer; error?: string } = JSON.parse(line);
      if (error) throw new Error(error);
      if (answer) return answer;
      onProgress(progress);
    }
  }
  throw new Error(STOPPED);
}
