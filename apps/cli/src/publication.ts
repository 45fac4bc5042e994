import type { DefinitionFile } from '@pawl/definitions';
import type { Connection } from './connection/connection.ts';
import { say } from './terminal/output.ts';

export function sayNotices(file: string, notices: readonly string[]): void {
  for (const notice of notices) say(`${file}: notice: ${notice}`, 'yellow');
}

/** Stores a file's content, and gives its `ref@version`. A staged version does not become current. */
export async function storeFile(
  connection: Connection,
  file: DefinitionFile,
  { stage }: { stage?: boolean },
): Promise<string> {
  const { ref, version, notices } = await connection.use((pawl) => pawl.publish({ ...file, stage }));
  sayNotices(file.file, notices);
  return `${ref}@${version}`;
}
