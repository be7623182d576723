import type { Diagram } from 'bpmn-wasm';
import { svgUrl } from './dom.js';

/** Browsers draw no larger canvas. */
const LONGEST_SIDE = 16_000;

export async function download(diagram: Diagram, name: string, format: 'bpmn' | 'svg' | 'png'): Promise<void> {
  const blob =
    format === 'png' ? await png(diagram.svg()) : new Blob([format === 'svg' ? diagram.svg() : diagram.bytes()]);
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), {
    href,
    download: format === 'bpmn' ? name : name.replace(/(\.bpmn20)?(\.\w+)?$/, `.${format}`),
  }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function png(svg: string): Promise<Blob> {
  const image = Object.assign(new Image(), { src: svgUrl(svg) });
  await image.decode();
  const scale = Math.min(2, LONGEST_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}
