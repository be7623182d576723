import { is } from 'bpmn-js/lib/util/ModelUtil.js';
import type { Injector } from 'didi';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type Overlays from 'diagram-js/lib/features/overlays/Overlays.js';
import type Selection from 'diagram-js/lib/features/selection/Selection.js';
import type { ElementLike } from 'diagram-js/lib/model/Types.js';

interface Buttons {
  _canDrillDown(element: ElementLike): unknown;
  _addOverlay(element: ElementLike): void;
}

/** Renews the drill-down buttons and the breadcrumbs after a mirrored edit. bpmn-js does so only for its own. */
export class Drilldown {
  static $inject = ['eventBus', 'canvas', 'elementRegistry', 'overlays', 'selection', 'injector'];

  constructor(
    eventBus: EventBus,
    canvas: Canvas,
    registry: ElementRegistry,
    overlays: Overlays,
    selection: Selection,
    injector: Injector,
  ) {
    const buttons = injector.get<Buttons>('drilldownOverlayBehavior', false);
    const renew = (): void => {
      overlays.remove({ type: 'drilldown' });
      registry
        .filter((element) => Boolean(buttons?._canDrillDown(element)))
        .forEach((element) => buttons?._addOverlay(element));
      const root = canvas.getRootElement();
      if (!is(root, 'bpmn:SubProcess')) return;
      // The breadcrumbs follow only this event, which also resets the viewport and the selection.
      const [viewbox, selected] = [canvas.viewbox(), [...selection.get()]];
      eventBus.fire('root.set', { element: root });
      canvas.viewbox(viewbox);
      selection.select(selected);
    };
    const events = ['commandStack.assist.mirror.executed', 'commandStack.assist.mirror.reverted'];
    eventBus.on(events, () => eventBus.once('commandStack.changed', renew));
  }
}
