import { compile, type JSONSchema } from 'json-schema-to-typescript';

/** Returns TypeScript for each definition in the schema of the JSON API. */
export async function typesOf({ $defs }: { $defs: Record<string, JSONSchema> }): Promise<string> {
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
