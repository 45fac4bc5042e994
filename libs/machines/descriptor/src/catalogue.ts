import type { SpecDefaults } from '@pawl/agent';
import { PawlError, type Capability } from '@pawl/kernel';
import { formatProblem, type Problem } from '@pawl/schema';
import type { Reader } from './descriptor.ts';

/** What a start can refer to: the definitions at one revision, and the tools that are registered now. */
export interface Catalogue {
  readonly tools: {
    readonly capabilities: readonly Capability[];
    /** The namespace whose server owns a resource. */
    ownerOf(uri: string): string | undefined;
  };
  readonly settings: AdmissionSettings;
  /** The definition that `name` or `name@3` stands for. Each version is parsed once. */
  find<Result>(reader: Reader<Result>, wanted: string): Found<Result> | undefined;
}

export interface Found<Result> {
  /** `name@version`. */
  readonly ref: string;
  readonly parsed: Result;
  /** Whether it is a draft. */
  readonly staged: boolean;
}

/** The part of the configuration that decides how a run is set up. */
export interface AdmissionSettings {
  readonly defaults: SpecDefaults;
  readonly workflows?: {
    /** For the nodes that name no agent of their own. */
    readonly agentRef?: string;
    /** What a graph may use that does not come from an admin or a definition. */
    readonly inlineTools: readonly string[];
  };
  /** The configured MCP servers, by namespace. */
  readonly mcp?: Readonly<Record<string, unknown>>;
  /** The configured tools of external workers, by namespace. */
  readonly externalTools?: Readonly<Record<string, unknown>>;
  /** The configured OpenAPI documents, by namespace. */
  readonly openapi?: Readonly<Record<string, unknown>>;
  /** The configured modules of connectors. */
  readonly connectors?: readonly string[];
  /** Present if a knowledge base is configured. */
  readonly kb?: object;
}

/** Throws `DEFINITION_NOT_FOUND`. */
export function requireDefinition<Result>(
  catalogue: Catalogue,
  reader: Reader<Result>,
  wanted: string,
): Found<Result> {
  const found = catalogue.find(reader, wanted);
  if (!found) throw new PawlError('DEFINITION_NOT_FOUND', notPublished(reader.kind, wanted));
  return found;
}

export function notPublished(kind: string, ref: string): string {
  return `No ${kind} ${JSON.stringify(ref)} is published. Publish it with \`pawl publish\`.`;
}

/** Its message has one `file:line:column: problem` on each line. */
export function invalidDefinition(file: string, problems: readonly Problem[]): PawlError {
  return new PawlError(
    'INVALID_DEFINITION',
    problems.map((problem) => formatProblem(file, problem)).join('\n'),
  );
}
