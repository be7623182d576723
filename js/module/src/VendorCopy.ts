import type { ModdleElement } from 'bpmn-js/lib/model/Types.js';
import type EventBus from 'diagram-js/lib/core/EventBus.js';
import { isGeneric, isObject, type Moddle } from './objects.js';

/** After the host's listeners, which may forbid a copy. */
const LOW_PRIORITY = 500;
/** Before bpmn-js's listener, which ends the event. */
const HIGH_PRIORITY = 1100;

/** Keeps vendor data that no moddle extension describes through a change of type, and through copy and paste. */
export class VendorCopy {
  static $inject = ['eventBus', 'moddle'];

  constructor(eventBus: EventBus, moddle: Moddle) {
    const copy = (original: ModdleElement, parent?: ModdleElement): ModdleElement => {
      const { $type, $children, ...values } = original;
      const made = moddle.createAny($type, original.$descriptor.ns.uri, values);
      if ($children) made.$children = $children.map((child: ModdleElement) => copy(child, made));
      made.$parent = parent;
      return made;
    };
    eventBus.on('moddleCopy.canCopyProperty', LOW_PRIORITY, ({ property }: { property: unknown }) =>
      isObject(property) && isGeneric(property) ? copy(property) : undefined,
    );
    type Ends = Record<'sourceElement' | 'targetElement', ModdleElement>;
    eventBus.on('moddleCopy.canCopyProperties', HIGH_PRIORITY, ({ sourceElement, targetElement }: Ends) => {
      const prefixed = Object.entries(sourceElement.$attrs ?? {}).filter(([name]) => name.includes(':'));
      Object.assign(targetElement.$attrs ?? {}, Object.fromEntries(prefixed));
    });
  }
}
