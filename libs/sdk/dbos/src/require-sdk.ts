import { messageOf, PawlError } from '@pawl/kernel';

const SDK = '@dbos-inc/dbos-sdk';

/** DBOS is an optional peer. Await this before loading any module that imports it. */
export async function requireSdk(neededBy: string): Promise<void> {
  try {
    await import('@dbos-inc/dbos-sdk');
  } catch (error) {
    if (!messageOf(error).includes(`'${SDK}'`)) throw error;
    throw new PawlError(
      'INVALID_CONFIG',
      `${neededBy} needs DBOS, installed beside pawl: npm install ${SDK}`,
    );
  }
}
