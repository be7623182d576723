// Files and replies for the tests of the modeler.

import { execFileSync } from 'node:child_process';
import { BPMN, ORDER } from './support.js';

export const edit = (message, name, words) => ({
  action: 'edit',
  operations: [{ function: name, arguments: words }],
  message,
});
export const rename = (id, label) => edit('Renamed.', 'update_element', { new_element: { id, label } });
export const answer = (message) => ({ action: 'answer', message });

/** A PNG of one pixel. */
export const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

/** Returns the file that the command builds and draws from an outline. */
export function drawn(outline) {
  return execFileSync(BPMN, ['convert', '-', '--to', 'bpmn', '-o', '-'], { input: JSON.stringify(outline) }).toString();
}

/** A row of 60 tasks, from `step0` to `step59`. */
export const LONG = drawn({
  process: [
    { type: 'startEvent', id: 'start', label: 'Start' },
    ...Array.from({ length: 60 }, (_, at) => ({ type: 'task', id: `step${at}`, label: `Step ${at}` })),
    { type: 'endEvent', id: 'end', label: 'End' },
  ],
});

export const shapeXml = (id, x, y, width = 100, height = 80, attributes = '') =>
  `<bpmndi:BPMNShape id="${id.replace(':', '_')}_di" bpmnElement="${id}" ${attributes}>
    <dc:Bounds x="${x}" y="${y}" width="${width}" height="${height}"/></bpmndi:BPMNShape>`;

export const diagramXml = (id, subject, ...shapes) =>
  `<bpmndi:BPMNDiagram id="${id}" name="${id}"><bpmndi:BPMNPlane bpmnElement="${subject}">
    ${shapes.join('\n    ')}
  </bpmndi:BPMNPlane></bpmndi:BPMNDiagram>`;

export const definitions = (content, attributes = '') => `<?xml version="1.0" encoding="UTF-8"?>
<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" id="definitions" targetNamespace="urn:test"
  xmlns:bpmndi="http://www.omg.org/spec/BPMN/20100524/DI" xmlns:dc="http://www.omg.org/spec/DD/20100524/DC"
  xmlns:di="http://www.omg.org/spec/DD/20100524/DI" ${attributes}>
  ${content}
</definitions>
`;

/** The order process, and a second diagram "Returns" with the task `refund`. */
export const TWO_DIAGRAMS = ORDER.toString()
  .replace(/<\/(\w+:)?process>/, '$&<$1process id="returns"><$1task id="refund"/></$1process>')
  .replace('</bpmndi:BPMNDiagram>', `$&${diagramXml('Returns', 'returns', shapeXml('refund', 0, 0))}`);

/** A process with the service task `pay`, drawn far from the origin and without `isExecutable`. */
function engineFile(namespace, attributes, content) {
  return definitions(
    `<!-- Kept by hand -->
  <process id="payment">
    <serviceTask id="pay" name="Retrieve payment" ${attributes}>
      <extensionElements>${content}</extensionElements>
    </serviceTask>
  </process>
  ${diagramXml('Payment', 'payment', shapeXml('pay', 900, 700))}`,
    namespace,
  );
}

export const CAMUNDA_8 = engineFile(
  'xmlns:zeebe="http://camunda.org/schema/zeebe/1.0"',
  '',
  `<zeebe:taskDefinition type="charge-card"/>
        <zeebe:ioMapping><zeebe:input source="=total" target="amount"/></zeebe:ioMapping>`,
);

export const CAMUNDA_7 = engineFile(
  'xmlns:camunda="http://camunda.org/schema/1.0/bpmn"',
  'camunda:type="external" camunda:topic="charge-card"',
  `<camunda:inputOutput><camunda:inputParameter name="amount">10</camunda:inputParameter></camunda:inputOutput>`,
);

/** A file that the canvas cannot show. */
export const CHOREOGRAPHY = definitions(`<choreography id="dance">
    <participant id="buyer"/><participant id="seller"/>
    <choreographyTask id="bid" initiatingParticipantRef="buyer">
      <participantRef>buyer</participantRef><participantRef>seller</participantRef>
    </choreographyTask>
  </choreography>
  ${diagramXml('Dance', 'dance', shapeXml('bid', 0, 0))}`);
