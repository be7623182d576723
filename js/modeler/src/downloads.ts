import type { Diagram } from 'bpmn-wasm';

/** Browsers draw no larger canvas. */
const LONGEST_SIDE = 16_000;

export type Format = 'bpmn' | 'svg' | 'png';

/** Saves the whole file, or a picture of the `BPMNDiagram` with the id `shown`. */
export async function download(
  diagram: Diagram,
  shown: string | undefined,
  name: string,
  format: Format,
): Promise<void> {
  const content = format === 'bpmn' ? diagram.bytes() : diagram.svg({ diagram: shown });
  const blob = format === 'png' ? await png(content as string) : new Blob([content]);
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), {
    href,
    download: format === 'bpmn' ? name : name.replace(/(\.bpmn20)?(\.\w+)?$/, `.${format}`),
  }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function png(svg: string): Promise<Blob> {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(new Blob([svg], { type: 'image/svg+xml' })) });
  await image.decode();
  const scale = Math.min(2, LONGEST_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}
