import { join } from 'node:path';
import { createToolbox } from '@pawl/connectors';
import { createSecrets } from '@pawl/secrets';
import { callContext, folderOf } from '../../connectors/src/call.fixture.ts';
import { serve } from '../../connectors/src/http/http.fixture.ts';
import { loadApi } from './index.ts';

export const SECRETS = {
  KEY: 'key/that+must=not-leak',
  OTHER: 'another-hidden-value',
  WHOLE: 'Bearer a-token-behind-its-scheme',
  PAIR: 'ada:hidden-password',
};

export const json =
  (status, body, headers = {}) =>
  (response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

/** The namespace `api`, from a document and the files beside it. A document that is text is saved as it is. */
export async function load(document, settings = {}, files = {}) {
  const isRaw = typeof document === 'string' || Buffer.isBuffer(document);
  const folder = folderOf({
    'api.yaml': isRaw ? document : JSON.stringify({ openapi: '3.0.3', ...document }),
    ...files,
  });
  const env = Object.fromEntries(
    Object.entries(SECRETS).map(([ref, value]) => [`PAWL_SECRET_${ref}`, value]),
  );
  const all = { document: join(folder, 'api.yaml'), baseURL: 'http://127.0.0.1:1', ...settings };
  const { connector, notices } = await loadApi('api', all, createSecrets(env));
  const toolbox = createToolbox([connector]);
  const tools = Object.fromEntries(
    toolbox.capabilities('api').map((tool) => [tool.name.slice('api:'.length), tool]),
  );
  const call = (args = {}, name = 'op', context = {}) =>
    toolbox.call(`api:${name}`, args, callContext(context));
  return { toolbox, tools, notices, call };
}

/** A document whose one operation is `op`. */
export const withOperation = ({ method = 'get', path = '/things', ...operation }, rest = {}) => ({
  paths: { [path]: { [method]: { operationId: 'op', ...operation } } },
  ...rest,
});

export const withBody = (mediaType, media, rest = {}) =>
  withOperation({ method: 'post', requestBody: { content: { [mediaType]: media } } }, rest);

/** The same as `load`, with a loopback server behind it under `/v1`. */
export async function served(document, settings = {}, respond = undefined) {
  const server = await serve(respond);
  return { ...server, ...(await load(document, { baseURL: `${server.url}/v1/`, ...settings })) };
}
