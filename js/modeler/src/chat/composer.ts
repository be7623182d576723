import { button, byId, element } from '../dom.js';
import { checkImage } from './images.js';
import { sayError } from './log.js';

export interface Draft {
  text: string;
  images: File[];
}

/** The form in which a request is written. */
export class Composer {
  readonly #field = byId<HTMLTextAreaElement>('request');
  readonly #placeholder = this.#field.placeholder;
  #images: File[] = [];

  constructor(send: () => void) {
    byId<HTMLFormElement>('chat').onsubmit = (event) => {
      event.preventDefault();
      send();
    };
    this.#field.onkeydown = (event) => {
      if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      send();
    };
    const chooser = byId<HTMLInputElement>('images');
    byId('attach').onclick = () => chooser.click();
    chooser.onchange = async () => {
      const files = [...(chooser.files ?? [])];
      chooser.value = '';
      for (const file of files) await this.#attach(file).catch(sayError);
    };
  }

  draft(): Draft {
    return { text: this.#field.value, images: this.#images };
  }

  /** Returns the draft, and empties the form. */
  take(): Draft {
    const draft = this.draft();
    this.#field.value = '';
    this.#setImages([]);
    return draft;
  }

  /** Puts a request in front of whatever was written since. */
  putBack({ text, images }: Draft): void {
    this.#field.value = [text, this.#field.value].filter(Boolean).join('\n');
    this.#setImages([...images, ...this.#images]);
  }

  focus(): void {
    this.#field.focus();
  }

  allowImages(isAllowed: boolean): void {
    Object.assign(byId('attach'), { disabled: !isAllowed, title: isAllowed ? '' : 'This model cannot see images' });
  }

  setRefining(isRefining: boolean): void {
    this.#field.placeholder = isRefining ? 'Say what should be different in the proposal' : this.#placeholder;
  }

  async #attach(file: File): Promise<void> {
    await checkImage(file, this.#images);
    this.#setImages([...this.#images, file]);
  }

  #setImages(images: File[]): void {
    this.#images = images;
    const items = images.map((image) => {
      const remove = button('×', () => {
        this.#setImages(this.#images.filter((other) => other !== image));
        this.focus();
      });
      remove.ariaLabel = `Remove ${image.name}`;
      const item = element('li', '');
      item.append(element('span', image.name), remove);
      return item;
    });
    byId('attached').replaceChildren(...items);
  }
}
