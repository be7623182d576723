// The exports of an npm package's declarations, as one fact a line.

import ts from 'typescript';

/** Lists each export of a `.d.ts` file, with the type of every member, argument and result below it. */
export function typeFacts(packageName: string, declarations: string): string[] {
  const program = ts.createProgram([declarations], { strict: true, module: ts.ModuleKind.NodeNext, types: [] });
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(declarations)!)!;
  const folder = declarations.slice(0, declarations.lastIndexOf('/'));
  const facts = new Set<string>();
  const exported = new Map<ts.Type, string>();

  /** `above` holds the types that contain this one. */
  function walk(type: ts.Type, path: string, above: ts.Type[]): void {
    const name = exported.get(type);
    const inside = [...above, type];
    if (name && above.length > 0) {
      facts.add(`${path}: ${name}`);
    } else if (above.includes(type)) {
      facts.add(`${path}: recursive`);
    } else if (type.isUnionOrIntersection()) {
      for (const member of type.types) walk(member, path + tagOf(member), inside);
    } else if (checker.isArrayType(type) || type.symbol?.name === 'Promise') {
      walk(checker.getTypeArguments(type as ts.TypeReference)[0]!, `${path}<${type.symbol.name}>`, inside);
    } else if (type.symbol?.declarations?.some((it) => it.getSourceFile().fileName.startsWith(folder))) {
      walkMembers(type, path, inside);
    } else {
      facts.add(`${path}: ${(type.aliasSymbol ?? type.symbol)?.name ?? checker.typeToString(type)}`);
    }
  }

  function walkMembers(type: ts.Type, path: string, inside: ts.Type[]): void {
    const members = type.getProperties().filter((member) => isPublic(member.valueDeclaration));
    const required = members.filter((member) => !(member.flags & ts.SymbolFlags.Optional));
    // A program may write an object of any type but a class, so only a class may gain required members.
    if (members.length > 0 && !(type.symbol.flags & ts.SymbolFlags.Class))
      facts.add(`${path} requires {${required.map(({ name }) => name).sort()}}`);
    for (const member of members) {
      const mark = required.includes(member) ? '' : '?';
      walk(checker.getTypeOfSymbol(member), `${path}.${member.name}${mark}`, inside);
    }
    for (const signature of [...type.getCallSignatures(), ...type.getConstructSignatures()]) {
      if (!isPublic(signature.declaration)) continue;
      const parameters = signature.parameters.map((it) => it.valueDeclaration as ts.ParameterDeclaration);
      facts.add(`${path} requires ${parameters.filter((it) => !checker.isOptionalParameter(it)).length} arguments`);
      signature.parameters.forEach((it, at) => walk(checker.getTypeOfSymbol(it), `${path}(${at})`, inside));
      walk(signature.getReturnType(), `${path}()`, inside);
    }
  }

  /** Tells the members of a union apart by their constant property. */
  function tagOf(type: ts.Type): string {
    const constants = type.getProperties().map((member) => checker.getTypeOfSymbol(member));
    const tag = constants.find((constant) => constant.isStringLiteral());
    return tag ? `[${tag.value}]` : '';
  }

  const exports = checker.getExportsOfModule(module).map((symbol) => ({
    name: symbol.name,
    target: symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
  }));
  for (const { name, target } of exports) {
    if (target.flags & ts.SymbolFlags.Type) exported.set(checker.getDeclaredTypeOfSymbol(target), name);
  }
  for (const [type, name] of exported) walk(type, name, []);
  for (const { name, target } of exports) {
    if (target.flags & ts.SymbolFlags.Value) walk(checker.getTypeOfSymbol(target), `typeof ${name}`, []);
  }
  return [...facts].map((fact) => `${packageName}: ${fact}`);
}

function isPublic(declaration?: ts.Declaration): boolean {
  if (!declaration) return true;
  const name = ts.getNameOfDeclaration(declaration);
  const isHidden = ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier;
  return !isHidden && !(name && ts.isPrivateIdentifier(name));
}
