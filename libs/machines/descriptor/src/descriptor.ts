import type { SpecDefaults } from '@pawl/agent';
import type { Admitted, Machine, RunType, Start } from '@pawl/kernel';
import type { Problem } from '@pawl/schema';
import type { Catalogue } from './catalogue.ts';
import type { SkillFiles } from './skill-files.ts';

/** Everything that the rest of Pawl needs to know about one machine. */
export interface Descriptor {
  /** The types of run that it drives. A definition is started as the first, unless the caller names another. */
  readonly runTypes: readonly [RunType, ...RunType[]];
  readonly inputKeys: InputKeys;
  readonly reader: Reader;
  readonly admit: Admit;
  readonly machine: Machine;
}

/** The members of a start's input that have the same purpose for every machine. */
export interface InputKeys {
  /** The member that names the definition. */
  readonly ref: string;
  /** The member that holds a definition in place of a name. */
  readonly inline?: string;
  /** The member that holds the values that the run starts with. Without one, they are the input itself. */
  readonly variables?: string;
}

/** Looks up what a start refers to and sets the run up. A `PawlError` that it throws fails the run. */
export type Admit = (start: Start, catalogue: Catalogue) => Ready | Promise<Ready>;
type Ready = Pick<Admitted, 'ref' | 'setup' | 'warnings'>;

/** Reads a machine's definitions. One that needs a large library imports it when it meets its first file. */
export interface Reader<Result = unknown, Kind extends string = string> {
  /** What its definitions are called in the API and in the stores. */
  readonly kind: Kind;
  /** How the names of its files end. */
  readonly extension: string;
  /** Whether a definition may bring other files. */
  readonly takesFiles?: boolean;
  parse(source: string, defaults: SpecDefaults): Result;
  /** The name under which a file is published, or why it cannot be. */
  check(file: DefinitionFile, defaults: SpecDefaults): Checked | Promise<Checked>;
  /** Whether it was published for agents to load, and cannot be started. */
  isOnlySkill?(source: string, defaults: SpecDefaults): boolean;
  /** What the author says that the definition is for. */
  describe?(source: string, defaults: SpecDefaults): string | undefined;
  /** A version that lacks one of the current version's steps is closed to callers. */
  humanSteps(source: string): HumanStep[] | Promise<HumanStep[]>;
}

export interface DefinitionFile {
  /** Its name tells the definition's kind. */
  readonly file: string;
  readonly source: string;
  readonly files?: SkillFiles;
}

type Checked =
  { readonly ref: string; readonly notices: readonly string[]; readonly isOnlySkill?: true } | Problem[];

/** A place at which a run waits for people. */
export interface HumanStep {
  readonly id: string;
  /** Who is asked, as the definition writes it. */
  readonly groups: readonly string[];
}
