import { spawnSync } from 'node:child_process';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { freePort } from '@pawl/servers';
import { launch } from '../../support/servers/src/launch.ts';
import { which } from '../../support/servers/src/locate.ts';

const CACHE = resolve('node_modules/.cache/pawl');
const TOOLS = join(CACHE, 'llama');
const PACKAGES = ['llama.cpp=9222=cpu*', 'gguf=0.17.1', 'huggingface_hub=1'];
const CHECKPOINT_FILES = ['config.json', 'tokenizer.json', 'model.safetensors'];

export interface ServedModel {
  readonly origin: string;
  stop(): Promise<void>;
}

/** Serves a SmolLM2 model on loopback with llama.cpp. Whatever the cache lacks for that is fetched first. */
export async function serveModel(model: string, contextTokens: number): Promise<ServedModel> {
  installTools();
  const port = await freePort();
  const server = await launch(
    tool('llama-server'),
    [
      ...['--model', prepareWeights(model), '--host', '127.0.0.1', '--port', String(port)],
      ...['--jinja', '--chat-template-file', join(import.meta.dirname, 'chat-template.jinja')],
      // Always taking the likeliest token gives the same answer in every run.
      ...['--temp', '0', '--ctx-size', String(contextTokens), '--parallel', '1', '--no-warmup'],
      // Threads wait for each other at every layer, so on a busy machine one is faster than several.
      ...['--threads', '1'],
    ],
    /server is listening/,
  );
  return { origin: `http://127.0.0.1:${port}`, stop: () => server.kill() };
}

function tool(name: string): string {
  return join(TOOLS, 'bin', name);
}

function installTools(): void {
  if (['llama-server', 'python', 'hf'].every((name) => existsSync(tool(name)))) return;
  const installer = ['micromamba', 'mamba', 'conda'].map(which).find(Boolean);
  if (!installer)
    throw new Error('llama.cpp comes from conda-forge. Put micromamba, mamba or conda on the PATH.');
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  run(installer, 'create', '--yes', '--quiet', '--prefix', TOOLS, ...channel, ...PACKAGES);
}

/** Gives the path of the converted model. A conversion that is interrupted leaves nothing under that name. */
function prepareWeights(model: string): string {
  const checkpoint = join(CACHE, basename(model));
  const weights = `${checkpoint}.gguf`;
  if (existsSync(weights)) return weights;
  run(tool('hf'), 'download', model, ...CHECKPOINT_FILES, '--local-dir', checkpoint);
  run(tool('python'), join(import.meta.dirname, 'to-gguf.py'), checkpoint, `${weights}.partial`);
  renameSync(`${weights}.partial`, weights);
  rmSync(checkpoint, { recursive: true });
  return weights;
}

function run(program: string, ...args: string[]): void {
  const { status, error } = spawnSync(program, args, { stdio: ['ignore', 'inherit', 'inherit'] });
  if (status !== 0) throw new Error(`This command failed: ${program} ${args.join(' ')}`, { cause: error });
}
