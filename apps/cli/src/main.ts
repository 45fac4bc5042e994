import { cacheCompiledCode } from './compile-cache.ts';
import { exit, failWith, watchOutput } from './exit.ts';
import { createProgram } from './program.ts';
import { stopAtStrayErrors } from './stray-errors.ts';
import { sendConsoleToTerminal } from './terminal/console.ts';

/** The package's version, which the build fills in. */
declare const PAWL_VERSION: string;

cacheCompiledCode();
watchOutput();
stopAtStrayErrors();
sendConsoleToTerminal();
await createProgram(PAWL_VERSION).parseAsync().catch(failWith);
await exit();
