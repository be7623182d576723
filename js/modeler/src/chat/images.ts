// The images that go with a request.

import type { Image } from './server.js';

const TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
/** In base 64 and with a diagram, this many megabytes still fit the server's limit. */
const MOST_MEGABYTES = 32;

/** Rejects if `file` is no image that a model takes, or is too much beside those that are `attached`. */
export async function checkImage(file: File, attached: File[]): Promise<void> {
  const refuse = (reason: string): Error => new Error(`${file.name} was not attached: ${reason}.`);
  const noImage = refuse('it is not a PNG, JPEG, GIF or WebP image');
  if (!TYPES.includes(file.type)) throw noImage;
  const bytes = attached.reduce((sum, { size }) => sum + size, file.size);
  if (bytes > MOST_MEGABYTES * 1e6) throw refuse(`the images of a request may have ${MOST_MEGABYTES} MB together`);
  // A file's type comes only from its name.
  const bitmap = await createImageBitmap(file).catch(() => Promise.reject(noImage));
  bitmap.close();
}

export function encoded(file: File): Promise<Image> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ media_type: file.type, bytes: String(reader.result).split(',')[1] ?? '' });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Attach it again.`, { cause: reader.error }));
    reader.readAsDataURL(file);
  });
}
