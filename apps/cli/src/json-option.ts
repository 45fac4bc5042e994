import { isJsonObject, messageOf, PawlError, type Json, type JsonObject } from '@pawl/kernel';

export function parseValue(option: string, text: string): Json {
  return parse(text, `${option} must be JSON, such as '{"paid":true}', '"sent"' or null`);
}

/** The parser of an option that takes an object. */
export function jsonObject(option: string): (text: string) => JsonObject {
  const demand = `${option} must be a JSON object, such as '{"customer":"c-7"}'`;
  return (text) => {
    const value = parse(text, demand);
    if (!isJsonObject(value)) throw new PawlError('INVALID_INPUT', `${demand}.`);
    return value;
  };
}

function parse(text: string, demand: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch (error) {
    throw new PawlError('INVALID_INPUT', `${demand}: ${messageOf(error)}.`);
  }
}
