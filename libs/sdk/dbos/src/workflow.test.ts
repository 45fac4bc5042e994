import { readFileSync } from 'node:fs';
import ts from 'typescript';
import { expect, test } from 'vitest';

const BODY = readFileSync(new URL('workflow.ts', import.meta.url), 'utf8');
const HARMLESS = ['Map', 'undefined'];

/** What in a module could go another way when DBOS replays it. It may reach nothing but what it is handed. */
function hazards(source: string): string[] {
  const file = ts.createSourceFile('body.ts', source, ts.ScriptTarget.Latest, true);
  const options = { noLib: true, noResolve: true, types: [] };
  const host = { ...ts.createCompilerHost(options), getSourceFile: () => file };
  const checker = ts.createProgram(['body.ts'], options, host).getTypeChecker();
  const found = [];

  const isGlobal = (name) =>
    name.parent.name !== name &&
    !HARMLESS.includes(name.text) &&
    !checker.getSymbolAtLocation(name)?.declarations?.length;
  const visit = (node) => {
    if (ts.isTypeNode(node) || ts.isInterfaceDeclaration(node)) return;
    if (ts.isImportDeclaration(node)) return void (node.importClause?.isTypeOnly || found.push('import'));
    if (node.kind === ts.SyntaxKind.ImportKeyword) found.push('import');
    if (ts.isVariableStatement(node) && node.parent === file) found.push('state outside the run');
    if (ts.isFunctionLike(node) && node.parent !== file) found.push('callback');
    if (ts.isIdentifier(node) && isGlobal(node)) found.push(node.text);
    if (ts.isCallExpression(node) && !ts.isAwaitExpression(node.parent)) {
      // `begin` is the one way to work side by side, and DBOS records the order in which such calls end.
      const callee = node.expression.getText();
      if (!/^(steps\.begin|begun\.(get|set|has|delete|values))$/.test(callee))
        found.push(`unawaited ${callee}`);
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
  return found;
}

test('the workflow body has no clock, no randomness and no loose concurrency', () => {
  expect(BODY).toContain('export async function runWorkflow');
  expect(hazards(BODY)).toEqual([]);
});

test.each([
  ['position = Date.now();', 'Date'],
  ['position = +new Date();', 'Date'],
  ['position = Math.random();', 'Math'],
  ['result = globalThis.process.env.HOME;', 'globalThis'],
  ['await setTimeout(steps.wait, 1);', 'setTimeout'],
  ['await Promise.race(begun.values());', 'Promise'],
  ['void steps.wait(0);', 'unawaited steps.wait'],
  ['await steps.begin(0).result.then((value) => (result = value));', 'callback'],
  ["await import('node:crypto');", 'import'],
])('the check finds %s', (line, hazard) => {
  expect(hazards(BODY.replace('for (;;) {', `$& ${line}`))).toContain(hazard);
});

test.each([
  ["import { randomUUID } from 'node:crypto';", 'import'],
  ['let count = 0;', 'state outside the run'],
])('the check finds %s beside the body', (line, hazard) => {
  expect(hazards(line + BODY)).toEqual([hazard]);
});
