import { isJsonObject, type JsonObject } from '@pawl/kernel';
import { checkFileSize, normalizeSource, readYaml, type Problem } from '@pawl/schema';
import { z } from 'zod';
import { ignoredKeys, isSkill } from './foreign-keys.ts';
import { splitFrontmatter, type Parts } from './frontmatter.ts';

/** A SKILL.md, before its fields are checked. */
export interface Document extends Parts {
  readonly source: string;
  /** The frontmatter's values. Empty if it is not a YAML mapping. */
  readonly written: JsonObject;
  /** Whether it is a skill, and not an agent's spec. */
  readonly isSkill: boolean;
  readonly ignoredKeys: readonly string[];
}

/** Other products read these as a line of text, so published skills have values there that are not valid YAML. */
const FREE_TEXT = /^(description(?=: +[^"'|>\s].*: )|argument-hint): +(.+)$/gm;

const anyMapping = z.custom<JsonObject>(isJsonObject);

export function readDocument(text: string): Document | Problem {
  const source = normalizeSource(text);
  const parts = checkFileSize(source) ?? splitFrontmatter(source);
  if ('message' in parts) return parts;

  const documentWith = (frontmatter: string): Document | undefined => {
    const read = readYaml(frontmatter, anyMapping);
    if (!read.ok) return undefined;
    const written = read.value;
    const inSkill = isSkill(written);
    return {
      ...parts,
      source,
      frontmatter,
      written,
      isSkill: inSkill,
      ignoredKeys: ignoredKeys(written, inSkill),
    };
  };
  const asWritten = documentWith(parts.frontmatter);
  if (asWritten) return asWritten;
  const quoted = documentWith(quoteFreeText(parts.frontmatter));
  return quoted?.isSkill ? quoted : { ...parts, source, written: {}, isSkill: false, ignoredKeys: [] };
}

function quoteFreeText(frontmatter: string): string {
  return frontmatter.replace(
    FREE_TEXT,
    (_, key: string, value: string) => `${key}: ${JSON.stringify(value)}`,
  );
}
