import type Modeler from 'bpmn-js/lib/Modeler.js';
import type { ModdleElement } from 'bpmn-js/lib/model/Types.js';
import { is } from 'bpmn-js/lib/util/ModelUtil.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import { byId } from './dom.js';
import { reporting } from './log.js';

/** Without those of sub-processes, which are reached by drilling down. */
function diagramsOf(modeler: Modeler): ModdleElement[] {
  const all: ModdleElement[] = modeler.getDefinitions().diagrams ?? [];
  return all.filter(({ plane }) => plane?.bpmnElement && !is(plane.bpmnElement, 'bpmn:SubProcess'));
}

/** Offers a choice if the file has several diagrams. */
export function listDiagrams(modeler: Modeler, onOpened: () => void): void {
  const picker = byId<HTMLSelectElement>('diagram');
  const canvas = modeler.get<Canvas>('canvas');
  const diagrams = diagramsOf(modeler);
  const names = diagrams.map(({ name, plane }, at) => name || plane.bpmnElement.name || `Diagram ${at + 1}`);
  const places = [canvas.getRootElement(), ...canvas.getRootElements()].map(({ di }) => diagrams.indexOf(di?.$parent));
  picker.replaceChildren(...names.map((name) => new Option(name)));
  picker.selectedIndex = places.find((at) => at >= 0) ?? 0;
  picker.hidden = diagrams.length < 2;
  // Looked up anew, since an edit replaces the definitions.
  picker.onchange = reporting(() => modeler.open(diagramsOf(modeler)[picker.selectedIndex]).then(onOpened));
}
