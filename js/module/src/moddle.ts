// All attributes are text with no default, so that bpmn-js writes back what it read, an illegal value too.
const attributes = [
  'role',
  'reflectionMode',
  'gatewayRole',
  'collaborationMode',
  'mergingStrategy',
  'trustScore',
  'multiplicity',
  'agentDiagramRef',
];

/** The moddle descriptor of the human-agentic extension's XML, for a modeler's `moddleExtensions`. */
export const agenticModdle = {
  name: 'Agentic',
  uri: 'https://www.besser-pearl.org/bpmn/agentic',
  prefix: 'agentic',
  xml: { tagAlias: 'lowerCase' },
  types: [
    {
      name: 'Agentic',
      superClass: ['Element'],
      properties: attributes.map((name) => ({ name, type: 'String', isAttr: true })),
    },
    { name: 'Governance', superClass: ['Element'], properties: [{ name: 'text', type: 'String', isBody: true }] },
  ],
};
