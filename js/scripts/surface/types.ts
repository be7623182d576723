// The exports of an npm package's declarations, as one fact a line.

import ts from 'typescript';

/** Callers only hand these back as they got them, so they may gain required keys. */
const HANDED_BACK = ['Diagram', 'Fix', 'Outcome', 'Proposal'];

/** Lists each export of a `.d.ts` file, with the type of every member, argument and result below it. */
export function typeFacts(packageName: string, declarations: string): string[] {
  const program = ts.createProgram([declarations], { strict: true, module: ts.ModuleKind.NodeNext, types: [] });
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(declarations)!)!;
  const folder = declarations.slice(0, declarations.lastIndexOf('/'));
  const facts = new Set<string>();
  const exported = new Map<ts.Type, string>();
  const walked = new Set<string>();

  /** `isInput` is whether the caller writes values of this type. `above` holds the types that contain it. */
  function walk(type: ts.Type, path: string, isInput: boolean, above: ts.Type[]): void {
    const name = exported.get(type);
    const inside = [...above, type];
    if (name && above.length > 0) {
      facts.add(`${path}: ${name}`);
      walkExport(type, name, isInput && !HANDED_BACK.includes(name));
    } else if (above.includes(type)) {
      facts.add(`${path}: recursive`);
    } else if (type.isUnionOrIntersection()) {
      for (const member of type.types) walk(member, path + tagOf(member), isInput, inside);
    } else if (checker.isArrayType(type) || type.symbol?.name === 'Promise') {
      walk(checker.getTypeArguments(type as ts.TypeReference)[0]!, `${path}<${type.symbol.name}>`, isInput, inside);
    } else if (type.symbol?.declarations?.some((it) => it.getSourceFile().fileName.startsWith(folder))) {
      walkMembers(type, path, isInput, inside);
    } else {
      facts.add(`${path}: ${(type.aliasSymbol ?? type.symbol)?.name ?? checker.typeToString(type)}`);
    }
  }

  function walkMembers(type: ts.Type, path: string, isInput: boolean, inside: ts.Type[]): void {
    const members = type.getProperties().filter((member) => isPublic(member.valueDeclaration));
    const required = members.filter((member) => !(member.flags & ts.SymbolFlags.Optional));
    if (isInput) facts.add(`${path} requires {${required.map(({ name }) => name).sort()}}`);
    for (const member of members) {
      const mark = required.includes(member) ? '' : '?';
      walk(checker.getTypeOfSymbol(member), `${path}.${member.name}${mark}`, isInput, inside);
    }
    for (const signature of [...type.getCallSignatures(), ...type.getConstructSignatures()]) {
      if (!isPublic(signature.declaration)) continue;
      const parameters = signature.parameters.map((it) => it.valueDeclaration as ts.ParameterDeclaration);
      facts.add(`${path} requires ${parameters.filter((it) => !checker.isOptionalParameter(it)).length} arguments`);
      // A callback's arguments come from us, and its result from the caller.
      signature.parameters.forEach((it, at) => walk(checker.getTypeOfSymbol(it), `${path}(${at})`, !isInput, inside));
      walk(signature.getReturnType(), `${path}()`, isInput, inside);
    }
  }

  /** Tells the members of a union apart by their constant property. */
  function tagOf(type: ts.Type): string {
    const constants = type.getProperties().map((member) => checker.getTypeOfSymbol(member));
    const tag = constants.find((constant) => constant.isStringLiteral());
    return tag ? `[${tag.value}]` : '';
  }

  function walkExport(type: ts.Type, name: string, isInput: boolean): void {
    if (walked.has(`${name} ${isInput}`)) return;
    walked.add(`${name} ${isInput}`);
    walk(type, name, isInput, []);
  }

  const exports = checker.getExportsOfModule(module).map((symbol) => ({
    name: symbol.name,
    target: symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
  }));
  for (const { name, target } of exports) {
    if (target.flags & ts.SymbolFlags.Type) exported.set(checker.getDeclaredTypeOfSymbol(target), name);
  }
  for (const [type, name] of exported) walkExport(type, name, false);
  for (const { name, target } of exports) {
    if (target.flags & ts.SymbolFlags.Value) walkExport(checker.getTypeOfSymbol(target), `typeof ${name}`, false);
  }
  return [...facts].map((fact) => `${packageName}: ${fact}`);
}

function isPublic(declaration?: ts.Declaration): boolean {
  if (!declaration) return true;
  const name = ts.getNameOfDeclaration(declaration);
  const isHidden = ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier;
  return !isHidden && !(name && ts.isPrivateIdentifier(name));
}
