import { isIP } from 'node:net';
import { resolve } from 'node:path';
import { PawlError } from '@pawl/kernel';
import type { TlsFiles } from '@pawl/ports';
import { readTls } from './tls.ts';

export type Env = Record<string, string | undefined>;

/** The part of the configuration that the environment gives. */
export interface Variables {
  /** Set together with `redisUrl`, for the mesh. May list several servers, with commas. */
  natsUrl?: string;
  redisUrl?: string;
  /** A PostgreSQL URL, for the DBOS host. */
  dbosUrl?: string;
  natsCreds?: string;
  /** The JetStream domain, for a connection to a leaf node. */
  natsDomain?: string;
  natsTls?: TlsFiles;
  redisTls?: TlsFiles;
  dataDir: string;
  host: string;
  /** 0 picks a free port. Absent, the port follows from the services. */
  port?: number;
  url?: string;
  token?: string;
  /** The configuration file. */
  file?: string;
}

interface Rule {
  readonly accepts: (value: string) => boolean;
  readonly demand: string;
}

/** No message repeats a value, since several of these hold credentials. */
const RULES: Record<string, Rule> = {
  PAWL_DBOS_URL: {
    accepts: (value) => isUrl(value, ['postgres:', 'postgresql:']) && new URL(value).pathname.length > 1,
    demand: 'must be a URL such as postgresql://user@127.0.0.1:5432/database',
  },
  PAWL_NATS_URL: {
    accepts: (value) => value.split(',').every((server) => isUrl(server.trim(), ['nats:', 'tls:'])),
    demand: 'must be a URL such as nats://127.0.0.1:4222, or several with commas between them',
  },
  PAWL_NATS_DOMAIN: {
    accepts: (value) => /^[^\s.*>]+$/.test(value),
    demand: 'must be the name of a JetStream domain, such as hub, without dots, spaces or wildcards',
  },
  PAWL_REDIS_URL: {
    accepts: (value) =>
      isUrl(value, ['redis:', 'rediss:']) || /^rediss?\+(cluster|sentinel):\/\/./.test(value),
    demand:
      'must be a URL such as redis://127.0.0.1:6379, redis+cluster://a:6379,b:6379 or redis+sentinel://a:26379,b:26379/name',
  },
  PAWL_URL: {
    accepts: isPlainUrl,
    demand: 'must be a URL such as http://127.0.0.1:7420, without a user or a password',
  },
  PAWL_HOST: {
    accepts: (value) => isIP(value) !== 0 || /^[\w.-]+$/.test(value),
    demand: 'must be an address or a host name, such as 127.0.0.1, without a port',
  },
  PAWL_PORT: {
    accepts: (value) => /^\d+$/.test(value) && Number(value) <= 65_535,
    demand: 'must be a number from 1 to 65535, or 0 for any free port',
  },
  PAWL_TOKEN: {
    accepts: (value) => /^[!-~]+$/.test(value),
    demand: 'must be printable ASCII without spaces',
  },
};

/** A blank variable is unset. Paths are made absolute from `cwd`. */
export function readVariables(env: Env, cwd: string): Variables {
  const read = (name: string): string | undefined => {
    const value = env[name]?.trim();
    return value === '' ? undefined : value;
  };
  const readPath = (name: string): string | undefined => {
    const value = read(name);
    return value === undefined ? undefined : resolve(cwd, value);
  };

  for (const [name, { accepts, demand }] of Object.entries(RULES)) {
    const value = read(name);
    if (value !== undefined && !accepts(value)) throw new PawlError('INVALID_CONFIG', `${name} ${demand}.`);
  }
  const [natsUrl, redisUrl, port] = ['PAWL_NATS_URL', 'PAWL_REDIS_URL', 'PAWL_PORT'].map(read);
  const dbosUrl = read('PAWL_DBOS_URL');
  if (dbosUrl !== undefined && (natsUrl ?? redisUrl) !== undefined) {
    throw new PawlError(
      'INVALID_CONFIG',
      'PAWL_DBOS_URL chooses the DBOS host, and PAWL_NATS_URL and PAWL_REDIS_URL the mesh. Unset one of them.',
    );
  }
  if ((natsUrl === undefined) !== (redisUrl === undefined)) {
    const missing = natsUrl === undefined ? 'PAWL_NATS_URL' : 'PAWL_REDIS_URL';
    throw new PawlError(
      'INVALID_CONFIG',
      `${missing} is not set. Set both PAWL_NATS_URL and PAWL_REDIS_URL for the mesh, or neither for embedded mode.`,
    );
  }
  const redisTls = readTls('PAWL_REDIS', readPath);
  if (redisTls && redisUrl !== undefined && !/^rediss/i.test(redisUrl)) {
    throw new PawlError(
      'INVALID_CONFIG',
      'PAWL_REDIS_URL must begin with rediss:// when PAWL_REDIS_CA or PAWL_REDIS_CERT is set.',
    );
  }

  return {
    natsUrl,
    redisUrl,
    dbosUrl,
    natsCreds: readPath('PAWL_NATS_CREDS'),
    natsDomain: read('PAWL_NATS_DOMAIN'),
    natsTls: readTls('PAWL_NATS', readPath),
    redisTls,
    dataDir: readPath('PAWL_DATA_DIR') ?? resolve(cwd, '.pawl'),
    host: read('PAWL_HOST') ?? '127.0.0.1',
    port: port === undefined ? undefined : Number(port),
    url: read('PAWL_URL'),
    token: read('PAWL_TOKEN'),
    file: readPath('PAWL_CONFIG'),
  };
}

/** An HTTP URL that holds no credentials. */
export function isPlainUrl(text: string): boolean {
  return isUrl(text, ['http:', 'https:']) && !new URL(text).username && !new URL(text).password;
}

function isUrl(text: string, protocols: readonly string[]): boolean {
  return URL.canParse(text) && protocols.includes(new URL(text).protocol) && new URL(text).hostname !== '';
}
