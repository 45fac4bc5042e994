import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { messageOf } from '@pawl/kernel';
import { compileConnector, invalidConnector } from './compile.ts';
import type { Connector } from './define.ts';
import { httpConnector } from './http/connector.ts';
import { kbConnector } from './kb/connector.ts';

export interface ConnectorsConfig {
  /** Absolute paths of modules whose default export is a connector or a list of them. */
  readonly connectors: readonly string[];
  readonly http: { readonly allow: readonly string[] };
  readonly kb?: { readonly dir: string };
}

/** The built-in connectors, then those of the configured modules. */
export async function loadConnectors(config: ConnectorsConfig): Promise<Connector[]> {
  const connectors = [httpConnector(config.http)];
  if (config.kb) connectors.push(await kbConnector(config.kb));
  const owners = new Map(connectors.map(({ namespace }) => [namespace, 'a built-in connector']));

  for (const file of config.connectors) {
    try {
      for (const connector of await importConnectors(file)) {
        // Checked here as well as in the toolbox, so that the error names the file.
        const { namespace } = compileConnector(connector);
        const owner = owners.get(namespace);
        if (owner) throw new Error(`The namespace "${namespace}" is taken by ${owner}. Choose another.`);
        owners.set(namespace, `a connector in ${file}`);
        connectors.push(connector);
      }
    } catch (cause) {
      throw invalidConnector(`Cannot load ${file}: ${messageOf(cause)}`, { cause });
    }
  }
  return connectors;
}

async function importConnectors(file: string): Promise<Connector[]> {
  if (!existsSync(file)) throw new Error('There is no such file. Correct "connectors" in the configuration.');
  const module = (await import(pathToFileURL(file).href)) as { default?: Connector | Connector[] };
  if (!module.default) throw new Error('It needs a default export: a connector, or a list of them.');
  return [module.default].flat();
}
