import { extractFiles, isPartList, promptText, type JsonObject } from '@pawl/kernel';

/** The inputs as an instruction reads them: the prompt is always text, and any other file is its marker. */
export function instructionInputs(inputs: JsonObject): JsonObject {
  const withText = isPartList(inputs.prompt) ? { ...inputs, prompt: promptText(inputs.prompt) } : inputs;
  return Object.fromEntries(
    Object.entries(withText).map(([key, value]) => [key, value && extractFiles(value).value]),
  );
}
