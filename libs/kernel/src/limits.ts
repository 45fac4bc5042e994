const KIB = 1024;
const MIB = 1024 * KIB;

/** What Pawl accepts. docs/limits.md lists the same figures. */
export const LIMITS = {
  /** A start, a tool's result, or any other single value, as JSON. */
  valueBytes: 16 * MIB,
  /** Arrays and objects inside one another, in any value or file. */
  nesting: 64,
  /** A definition or a configuration file. */
  fileBytes: MIB,
  /** The value of a signal. */
  signalBytes: MIB,
  /** The URI of a signal or a watch. */
  uriChars: 2 * KIB,
  /** Runs inside one another. */
  runDepth: 16,
  /** The part of one tool result that a model is shown. */
  toolResultChars: 100_000,
  /** The message of an error that a tool or a provider reported. */
  errorChars: 4 * KIB,
} as const;
