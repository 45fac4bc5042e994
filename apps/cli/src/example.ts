import { fileURLToPath } from 'node:url';

/** The build copies `examples/refund` to this folder, beside the bundle. */
export const EXAMPLE_DIR = fileURLToPath(new URL('examples/refund', import.meta.url));

export const EXAMPLE = {
  agentRef: 'refund',
  prompt: 'The teapot from order A-1042 arrived cracked. Can I have my money back?',
} as const;
