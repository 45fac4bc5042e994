import { isJsonObject, messageOf, PawlError, type Json, type JsonObject } from '@pawl/kernel';
import { InexactJsonError, parseExactJson } from '@pawl/schema';

export function parseValue(option: string, text: string): Json {
  return parse(option, text, `${option} must be JSON, such as '{"paid":true}', '"sent"' or null`);
}

/** The parser of an option that takes an object. */
export function jsonObject(option: string): (text: string) => JsonObject {
  const demand = `${option} must be a JSON object, such as '{"customer":"c-7"}'`;
  return (text) => {
    const value = parse(option, text, demand);
    if (!isJsonObject(value)) throw new PawlError('INVALID_INPUT', `${demand}.`);
    return value;
  };
}

function parse(option: string, text: string, demand: string): Json {
  try {
    return parseExactJson(text);
  } catch (error) {
    if (error instanceof InexactJsonError)
      throw new PawlError('INVALID_INPUT', `In ${option}, ${error.message}`);
    throw new PawlError('INVALID_INPUT', `${demand}: ${messageOf(error)}.`);
  }
}
