import type Modeling from 'bpmn-js/lib/features/modeling/Modeling.js';
import type { Connection, Element } from 'bpmn-js/lib/model/Types.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type Keyboard from 'diagram-js/lib/features/keyboard/Keyboard.js';
import type PopupMenu from 'diagram-js/lib/features/popup-menu/PopupMenu.js';
import type { PopupMenuEntries } from 'diagram-js/lib/features/popup-menu/PopupMenuProvider.js';
import type Rules from 'diagram-js/lib/features/rules/Rules.js';
import type Selection from 'diagram-js/lib/features/selection/Selection.js';
import type { Announcer } from './Announcer.js';
import { BEFORE_BINDINGS, distance, nameOf, shownElements, typeOf } from './elements.js';

const MENU = 'connect-to';

/** Connects the selected element to one that the user picks from a list, which has the nearest first. */
export class ConnectMenu {
  static $inject = ['canvas', 'selection', 'popupMenu', 'rules', 'modeling', 'announcer', 'keyboard'];

  constructor(
    private readonly canvas: Canvas,
    private readonly selection: Selection,
    private readonly popupMenu: PopupMenu,
    private readonly rules: Rules,
    private readonly modeling: Modeling,
    private readonly announcer: Announcer,
    keyboard: Keyboard,
  ) {
    popupMenu.registerProvider(MENU, { getPopupMenuEntries: (source) => this.#entries(source as Element) });
    keyboard.addListener(BEFORE_BINDINGS, ({ keyEvent }) => {
      // With nothing selected, the key starts the connect tool of bpmn-js.
      if (!keyboard.isKey(['c', 'C'], keyEvent) || keyboard.hasModifier(keyEvent) || selection.get().length !== 1)
        return;
      this.open();
      return true;
    });
  }

  open(): void {
    const [source, second] = this.selection.get();
    if (!source || second) return this.announcer.say('Select the one element to connect from.');
    if (this.popupMenu.isEmpty(source, MENU)) return this.announcer.say(`${nameOf(source)} has nothing to connect to.`);
    const { right, top } = this.canvas.getGraphics(source).getBoundingClientRect();
    this.popupMenu.open(source, MENU, { x: right, y: top }, { title: 'Connect to', width: 300, search: true });
  }

  #entries(source: Element): PopupMenuEntries {
    const others = shownElements(this.canvas).filter((target) => target !== source);
    const entries: PopupMenuEntries = {};
    for (const target of others.sort((a, b) => distance(source, a) - distance(source, b))) {
      const allowed: boolean | Partial<Connection> | null = this.rules.allowed('connection.create', { source, target });
      if (!allowed) continue;
      entries[`connect-${target.id}`] = {
        label: nameOf(target),
        description: typeOf(target),
        action: () =>
          this.selection.select(this.modeling.connect(source, target, allowed === true ? undefined : allowed)),
      };
    }
    return entries;
  }
}
