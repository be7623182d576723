import type { ModdleElement } from 'bpmn-js/lib/model/Types.js';
import { is } from 'bpmn-js/lib/util/ModelUtil.js';
import type Canvas from 'diagram-js/lib/core/Canvas.js';
import { reporting } from './chat/log.js';
import { byId } from './dom.js';
import type { Editor } from './editor.js';

const picker = byId<HTMLSelectElement>('diagram');

/** Offers a choice if the file has several diagrams. Those of sub-processes are reached by drilling down instead. */
export function listDiagrams({ modeler, assist, view }: Editor): void {
  const all: ModdleElement[] = modeler.getDefinitions().diagrams ?? [];
  const diagrams = all.filter(({ plane }) => plane?.bpmnElement && !is(plane.bpmnElement, 'bpmn:SubProcess'));
  const names = diagrams.map(({ name, plane }, at) => name || plane.bpmnElement.name || `Diagram ${at + 1}`);
  // A list that is rebuilt closes under the user's hands.
  if (names.join('\n') !== [...picker.options].map(({ textContent }) => textContent).join('\n'))
    picker.replaceChildren(...names.map((name) => new Option(name)));

  const canvas = modeler.get<Canvas>('canvas');
  const places = [canvas.getRootElement(), ...canvas.getRootElements()].map(({ di }) => diagrams.indexOf(di?.$parent));
  picker.selectedIndex = places.find((at) => at >= 0) ?? 0;
  picker.hidden = diagrams.length < 2;
  picker.onchange = reporting(async () => {
    const diagram = diagrams[picker.selectedIndex];
    await assist.show(diagram.id ?? diagram.plane.bpmnElement.id);
    view.fit();
  });
}
