// A page as a host would write it, with a way for tests to look at the canvas.

import Modeler from 'bpmn-js/lib/Modeler.js';
import assistModule, { agenticModdle } from 'bpmn-js-assist';
import { init } from 'bpmn-wasm';

await init();
const options = { additionalModules: [assistModule], moddleExtensions: { agentic: agenticModdle } };
const [modeler, fresh] = ['#live', '#fresh'].map((container) => new Modeler({ container, ...options }));

/** All that the canvas knows of each element, and what it has drawn for it. */
function picture(of) {
  const registry = of.get('elementRegistry');
  const ids = (elements) => elements?.map(({ id }) => id).sort();
  const describe = (element) => {
    const { id, type, x, y, width, height, hidden, collapsed, businessObject } = element;
    const graphics = element.parent && registry.getGraphics(element);
    const visual = graphics?.querySelector('.djs-visual').cloneNode(true);
    visual?.querySelectorAll('.assist-marker, defs').forEach((part) => part.remove());
    return {
      ...{
        id,
        type,
        x,
        y,
        width,
        height,
        hidden: Boolean(hidden),
        collapsed,
        name: businessObject.name,
        di: element.di?.bpmnElement === businessObject,
      },
      links: ['parent', 'host', 'labelTarget', 'source', 'target'].map(
        (key) => element[key] && [element[key].id, element[key] === registry.get(element[key].id)],
      ),
      lists: ['children', 'attachers', 'labels', 'incoming', 'outgoing'].map((key) => ids(element[key])),
      waypoints: element.waypoints?.map((point) => [point.x, point.y]),
      drawn: visual && [
        of.get('canvas').getContainer().contains(graphics),
        graphics.getAttribute('transform'),
        visual.innerHTML.replace(/url\([^)]*\)| transform="[^"]*"/g, ''),
      ],
    };
  };
  return registry
    .getAll()
    .map(describe)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

Object.assign(window, { modeler, fresh, picture });
