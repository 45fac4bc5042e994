const KIB = 1024;
const MIB = 1024 * KIB;

/** What Pawl accepts. docs/limits.md lists the same figures. */
export const LIMITS = {
  /** A start, a tool's result, or any other single value, as JSON. */
  valueBytes: 16 * MIB,
  /** The arrays, objects and scalars in one such value. Parsed, each takes far more memory than its JSON. */
  valueCount: 1_000_000,
  /** Arrays and objects inside one another, in any value or file. */
  nesting: 64,
  /** A definition or a configuration file. */
  fileBytes: MIB,
  /** One file of a prompt, before it is put in base64. */
  promptFileBytes: 10 * MIB,
  /** The files of one prompt, and those that a model is shown of one tool result. */
  messageFiles: 20,
  /** The texts and files of one prompt. */
  promptParts: 1000,
  /** A file's name, and its media type. */
  fileLabelChars: 255,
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
  /** The calls in one turn of a model. */
  turnCalls: 10_000,
  /** The tools of one namespace. */
  namespaceTools: 10_000,
  /** One attempt at a model's turn. */
  modelAttemptSeconds: 3600,
  /** A streamed turn's time without content, on its first attempt. */
  modelSilenceSeconds: 600,
  /** One attempt at a tool call, unless the tool has a `timeoutSeconds` of its own. */
  toolAttemptSeconds: 300,
  /** The longest `timeoutSeconds` that a tool may have. */
  longestToolAttemptSeconds: 86_400,
} as const;
