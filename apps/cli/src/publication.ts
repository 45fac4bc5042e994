import type { DefinitionFile } from '@pawl/definition';
import type { Link } from './link/link.ts';
import { say } from './terminal/output.ts';

export function sayNotices(file: string, notices: readonly string[]): void {
  for (const notice of notices) say(`${file}: notice: ${notice}`, 'yellow');
}

/** Makes a file's content current, and gives its `ref@version`. */
export async function publishFile(link: Link, file: DefinitionFile): Promise<string> {
  const { ref, version, notices } = await link.use((pawl) => pawl.publish(file));
  sayNotices(file.file, notices);
  return `${ref}@${version}`;
}
