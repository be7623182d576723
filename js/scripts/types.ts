import { compile, type JSONSchema } from 'json-schema-to-typescript';

/** TypeScript for the schemas that the Rust types give. */
export async function typesOf(
  schemas: Record<'outline' | 'operations' | 'results' | 'inputs', JSONSchema>,
): Promise<string> {
  const { outline, operations, results, inputs } = schemas;
  const { $defs: ofOutline, ...root } = outline;
  const $defs: Record<string, JSONSchema> = {
    ...ofOutline,
    ...operations.$defs,
    ...results.$defs,
    ...inputs.$defs,
    Outline: root,
  };
  const all = {
    type: 'object',
    properties: Object.fromEntries(Object.keys($defs).map((name) => [name, { $ref: `#/$defs/${name}` }])),
    $defs,
  };
  const bannerComment = '// Generated from the Rust types by `npm run build`.';
  return compile(JSON.parse(JSON.stringify(all, tidied)), 'AllTypes', { bannerComment, additionalProperties: false });
}

function tidied(key: string, value: JSONSchema): unknown {
  // A host's own `x-` keys would become an index signature, which lets any misspelt key through.
  if (key === 'patternProperties') return undefined;
  // With a description of its own, each use of a type would become another type.
  if (value?.$ref) return { $ref: value.$ref };
  // A free-form object.
  if (value?.type === 'object' && !value.properties) return { additionalProperties: true, ...value };
  return value;
}
