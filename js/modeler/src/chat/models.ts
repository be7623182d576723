import { byId } from '../dom.js';
import { say, sayError } from './log.js';
import * as server from './server.js';

const STORAGE_KEY = 'model';

/** The list of language models. It remembers the choice for this tab, and as the start of new tabs. */
export class ModelPicker {
  readonly #picker = byId<HTMLSelectElement>('model');
  #models: server.Model[] = [];

  constructor(private readonly onChange: (model: server.Model | undefined) => void) {
    this.#picker.onchange = () => {
      for (const storage of [sessionStorage, localStorage]) storage.setItem(STORAGE_KEY, this.#picker.value);
      onChange(this.#selected());
    };
    this.#load().catch(sayError);
  }

  async chosen(): Promise<server.Model> {
    if (this.#models.length === 0) await this.#load();
    const model = this.#selected();
    if (!model) throw new Error('Choose a model, and send the request again.');
    return model;
  }

  #selected(): server.Model | undefined {
    return this.#models.find(({ name }) => name === this.#picker.value);
  }

  async #load(): Promise<void> {
    this.#models = await server.models();
    const options = this.#models.map(({ name }) => new Option(name === 'local' ? 'Built-in model' : name, name));
    this.#picker.replaceChildren(...options);
    const remembered = sessionStorage.getItem(STORAGE_KEY) ?? localStorage.getItem(STORAGE_KEY);
    if (remembered !== null) this.#picker.value = remembered;
    if (!this.#selected()) {
      // Another model may be a hosted one, so it is never put in the place of the user's choice.
      this.#picker.prepend(Object.assign(new Option('Choose a model…', '', true, true), { disabled: true }));
      say('note', `${remembered} is no longer on offer. Choose another model.`);
    }
    this.onChange(this.#selected());
  }
}
