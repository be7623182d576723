// A page as a host would write it, with a way for tests to look at the canvas.

import Modeler from 'bpmn-js/lib/Modeler.js';
import assistModule, { agenticModdle, editsModule } from 'bpmn-js-assist';
import { init } from 'bpmn-wasm';
import Camunda8Modeler from 'camunda-bpmn-js/lib/camunda-cloud/Modeler.js';
import Camunda7Modeler from 'camunda-bpmn-js/lib/camunda-platform/Modeler.js';
import 'camunda-bpmn-js/dist/assets/camunda-cloud-modeler.css';

const query = Object.fromEntries(new URLSearchParams(location.search));
await init(query.wasm && new URL('bpmn-small.wasm', location.href));
const Host = { camunda7: Camunda7Modeler, camunda8: Camunda8Modeler }[query.modeler] ?? Modeler;
const options = {
  additionalModules: [query.modules === 'edits' ? editsModule : assistModule],
  moddleExtensions: query.agentic === 'no' ? {} : { agentic: agenticModdle },
  // Otherwise each `saveXML` of a test would move all shapes.
  alignToOrigin: { alignOnSave: false },
};
const modeler = new Host({ container: '#live', propertiesPanel: { parent: '#panel' }, ...options });
const fresh = new Host({ container: '#fresh', ...options });
const errors = [];
modeler.on('assist.error', ({ error }) => void errors.push(`${error.message}\n${error.stack}`));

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

Object.assign(window, { modeler, fresh, picture, errors });
