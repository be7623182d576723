import DrilldownOverlayBehavior from 'bpmn-js/lib/features/drilldown/DrilldownOverlayBehavior.js';
import { is } from 'bpmn-js/lib/util/ModelUtil.js';
import type { Injector } from 'didi';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import type Overlays from 'diagram-js/lib/features/overlays/Overlays.js';
import type Selection from 'diagram-js/lib/features/selection/Selection.js';
import { standalone } from './standalone.js';

/** Renews the drill-down buttons and the breadcrumbs after a mirrored edit. bpmn-js does so only for its own. */
export class Drilldown {
  static $inject = ['eventBus', 'canvas', 'overlays', 'selection', 'injector'];

  constructor(eventBus: EventBus, canvas: Canvas, overlays: Overlays, selection: Selection, injector: Injector) {
    const buttons = injector.get('drilldownOverlayBehavior', false)
      ? standalone(injector, DrilldownOverlayBehavior)
      : undefined;
    const renew = (): void => {
      eventBus.off('commandStack.changed', renew);
      overlays.remove({ type: 'drilldown' });
      buttons?.fire('import.render.complete');
      const root = canvas.getRootElement();
      if (!is(root, 'bpmn:SubProcess')) return;
      // The breadcrumbs follow only this event, which also resets the viewport and the selection.
      const [viewbox, selected] = [canvas.viewbox(), [...selection.get()]];
      eventBus.fire('root.set', { element: root });
      canvas.viewbox(viewbox);
      selection.select(selected);
    };
    eventBus.on(['commandStack.assist.stage.executed', 'commandStack.assist.stage.reverted'], () => {
      eventBus.off('commandStack.changed', renew);
      eventBus.on('commandStack.changed', renew);
    });
  }
}
