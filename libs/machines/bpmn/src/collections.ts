import { isJsonObject, own, type JsonObject } from '@pawl/kernel';
import { mayRead } from '@pawl/model-elements';
import type { Loop, Node, Process } from './process.ts';
import type { Token } from './state.ts';
import type { ProcessDecisionBuilder } from './decision-builder.ts';

// A user task or a call activity without inputs is handed every variable. If each instance of a loop were handed the
// loop's whole collection that way, the run would store the square of its size. So an instance gets only its item.

const NAMES = String.raw`[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*`;
const PLAIN_PATH = new RegExp(
  String.raw`^\s*(?:=\s*(${NAMES})|\$\{\s*(${NAMES})\s*\}|\$\{inputs\["(\w+)"\]\})\s*$`,
);

/** The variable that holds a loop's items, and the members that lead to them. Empty if they are computed. */
function pathOf(loop: Loop | undefined): string[] {
  if (loop?.item === undefined) return [];
  const [, feel, cel, quoted] = PLAIN_PATH.exec(loop.over) ?? [];
  return (feel ?? cel?.replace(/^inputs\./, '') ?? quoted)?.split('.') ?? [];
}

/** The variables that hold the collections of the process's loops. */
export function collectionsOf({ nodes }: Process): string[] {
  return [...new Set(Object.values(nodes).flatMap(({ loop }) => pathOf(loop).slice(0, 1)))];
}

/** Whether the node may read or set the variable by its name. It goes by the text, so it errs towards yes. */
export function mayName(node: Node, variable: string): boolean {
  const textsIn = (value: unknown): string[] => {
    if (typeof value === 'string') return [value];
    return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
  };
  return (
    mayRead(textsIn(node), variable) ||
    outputsMayName(node, variable) ||
    node.loop?.collect?.into === variable
  );
}

/** An output's name and its path into the result are plain text, so they are read here as if they were expressions. */
export function outputsMayName({ outputs = [] }: Node, variable: string): boolean {
  return mayRead(
    outputs.map(({ name, source = '' }) => `=${name} ${source}`),
    variable,
  );
}

/** What a user task without inputs shows: every variable, but for the collections of the loops around it. */
export function shownVariables(builder: ProcessDecisionBuilder, token: Token): JsonObject {
  const variables = builder.variablesOf(token);
  return builder.state.setup.unusedByCall
    ? collectionsAround(builder, token).reduce(without, variables)
    : variables;
}

/** The collections around a call activity without inputs that the called process has no use for. */
export function withheldFromCall(builder: ProcessDecisionBuilder, token: Token): string[] {
  const unused = own(builder.state.setup.unusedByCall ?? {}, token.node) ?? [];
  return collectionsAround(builder, token).flatMap(([name = '']) => (unused.includes(name) ? name : []));
}

export function omit(variables: JsonObject, names: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !names.includes(name)));
}

/** A collection is passed over if an instance has a variable of the same name, which is then the one that it sees. */
function collectionsAround(builder: ProcessDecisionBuilder, token: Token): string[][] {
  const instances = builder.lineage(token.id).filter(({ index }) => index !== undefined);
  return instances.flatMap(({ node }, depth) => {
    const path = pathOf(builder.node(node).loop);
    const [name] = path;
    const isHidden = (each: Token): boolean => Object.hasOwn(each.variables ?? {}, name ?? '');
    return name === undefined || instances.slice(0, depth + 1).some(isHidden) ? [] : [path];
  });
}

function without(object: JsonObject, [key = '', ...rest]: readonly string[]): JsonObject {
  const member = own(object, key);
  if (rest.length === 0) return Array.isArray(member) ? omit(object, [key]) : object;
  return isJsonObject(member) ? { ...object, [key]: without(member, rest) } : object;
}
