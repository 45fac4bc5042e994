import { execFile } from 'node:child_process';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import ts from 'typescript';
import { expect, test } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };

const ROOT = resolve(import.meta.dirname, '../../..');
const ENTRIES = Object.entries(manifest.exports).map(([path, { types }]) => ({
  name: join(manifest.name, path),
  types: types && join(ROOT, types),
}));
const MODULES = ENTRIES.filter(({ types }) => types);

const program = ts.createProgram(
  MODULES.map(({ types }) => types),
  { module: ts.ModuleKind.NodeNext, lib: ['lib.es2023.d.ts'], types: [], strict: true },
);
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });

const original = (symbol) =>
  symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
const isOurs = (node) => resolve(node.getSourceFile().fileName).startsWith(join(ROOT, 'dist'));

function exportsOf(types) {
  const module = checker.getSymbolAtLocation(program.getSourceFile(types));
  return checker
    .getExportsOfModule(module)
    .map((symbol) => ({
      name: symbol.name,
      symbol: original(symbol),
      isValue:
        Boolean(original(symbol).flags & ts.SymbolFlags.Value) &&
        !symbol.declarations.some(ts.isTypeOnlyExportDeclaration),
    }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The declarations of these symbols and of all that they mention, since a user depends on those too. */
function declarationsOf(symbols) {
  const found = new Set(symbols.flatMap(({ declarations }) => declarations));
  const visit = (node) => {
    const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    for (const declaration of (symbol && original(symbol).declarations) || []) {
      const isTopLevel =
        ts.isVariableDeclaration(declaration) || (declaration.parent && ts.isSourceFile(declaration.parent));
      if (isTopLevel && isOurs(declaration)) found.add(declaration);
    }
    ts.forEachChild(node, visit);
  };
  for (const declaration of found) visit(declaration);
  return [...found];
}

/** Without private members, and without the suffix by which the bundler tells two names apart. */
const printed = (node) =>
  printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/^declare |^ +(private .*|#private;)\n/gm, '')
    .replace(/(?<=\w)\$\d+\b/g, '');

test('each entry of the package exports what its snapshot lists', async () => {
  const lines = ENTRIES.flatMap(({ name, types }) => [
    name,
    ...(types ? exportsOf(types) : []).map((each) => `  ${each.isValue ? 'value' : 'type'} ${each.name}`),
  ]);
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('snapshots/exports.txt');
});

test('the exports are declared as in their snapshot', async () => {
  const symbols = MODULES.flatMap(({ types }) => exportsOf(types).map(({ symbol }) => symbol));
  const declarations = declarationsOf(symbols).map(printed).sort();
  await expect(`${declarations.join('\n\n')}\n`).toMatchFileSnapshot('snapshots/declarations.txt');
});

test('Node finds in each entry just the values that its types declare', async () => {
  const script = `const names = ${JSON.stringify(MODULES.map(({ name }) => name))};
    console.log(JSON.stringify(await Promise.all(names.map(async (name) => Object.keys(await import(name))))));`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script], {
    cwd: ROOT,
  });
  expect(JSON.parse(stdout)).toEqual(
    MODULES.map(({ types }) => exportsOf(types).flatMap(({ name, isValue }) => (isValue ? [name] : []))),
  );
});
