import type { OpenApiSettings } from '@pawl/config';
import type { CallContext, Connector, Operation } from '@pawl/connectors';
import type { StandardResult, StandardSchema } from '@pawl/connectors/define';
import { LIMITS, MEDIA_TYPE, messageOf, PawlError, type JsonObject } from '@pawl/kernel';
import { validateArguments } from '@pawl/schema';
import type { Secrets } from '@pawl/secrets';
import { readBody } from './body.ts';
import type { ApiCaller } from './caller.ts';
import { readDocument, type ApiDocument } from './document.ts';
import { listEndpoints, matchEndpoints, selectEndpoints, type Endpoint } from './endpoints.ts';
import { inputSchema } from './input-schema.ts';
import { isJsonType } from './media-types.ts';
import { listOf, objectOf, shorten, textOf } from './members.ts';
import { readParameters } from './parameters.ts';
import { placeholdersOf, routeOf, type Route } from './path.ts';
import { buildRequest, type ApiRequest, type RequestTemplate } from './request.ts';
import { Security, type Credential } from './security.ts';
import { Shapes } from './shapes.ts';

export interface LoadedApi {
  readonly connector: Connector;
  /** What was left out or may not work, in whole sentences. */
  readonly notices: readonly string[];
}

/** What the operations of one document are read with. */
interface Source {
  readonly document: ApiDocument;
  readonly settings: OpenApiSettings;
  readonly shapes: Shapes;
  readonly security: Security;
  readonly routes: readonly Route[];
}

/** An operation, holding on to nothing else of its document. */
interface Plan {
  readonly description: string;
  readonly schema: JsonObject;
  readonly template: RequestTemplate;
  readonly credentials: readonly Credential[];
}

const DESCRIPTION_CHARS = 1000;

/** Reads a document as a connector. It reads no secret and sends nothing. Throws `INVALID_CONFIG`. */
export async function loadApi(
  namespace: string,
  settings: OpenApiSettings,
  secrets: Secrets,
): Promise<LoadedApi> {
  const notices: string[] = [];
  try {
    const document = await readDocument(settings.document);
    const operations = readOperations(document, settings, lazyCaller(settings, secrets), notices);
    return { connector: { namespace, operations }, notices };
  } catch (cause) {
    const message = `Cannot load openapi.${namespace} from ${settings.document}: ${messageOf(cause)}`;
    throw new PawlError('INVALID_CONFIG', message, { cause });
  }
}

/** The HTTP client is large, and a command that only lists tools never needs it. */
function lazyCaller(settings: OpenApiSettings, secrets: Secrets): () => Promise<ApiCaller> {
  let caller: Promise<ApiCaller> | undefined;
  return () => (caller ??= import('./caller.ts').then(({ ApiCaller }) => new ApiCaller(settings, secrets)));
}

function readOperations(
  document: ApiDocument,
  settings: OpenApiSettings,
  caller: () => Promise<ApiCaller>,
  notices: string[],
): Record<string, Operation> {
  const all = listEndpoints(document, (notice) => notices.push(notice));
  const selected = selectEndpoints(all, settings);
  const repeatable = matchEndpoints(all, 'repeatable', settings.repeatable);
  const inPaths = new Set(all.flatMap(({ path }) => placeholdersOf(path)));
  const stray = settings.allowSlashes?.find((name) => !inPaths.has(name));
  if (stray !== undefined) throw new Error(`allowSlashes lists "${stray}", which is no parameter of a path.`);
  const security = new Security(document, settings, selected);
  const source = { document, settings, security, shapes: new Shapes(document), routes: all.map(routeOf) };

  const operations = new Map<string, Operation>();
  let bytes = 0;
  for (const endpoint of selected) {
    const { name, method, path } = endpoint;
    try {
      const plan = planOf(endpoint, source);
      bytes += Buffer.byteLength(JSON.stringify([name, plan.description, plan.schema]));
      operations.set(name, operationOf(plan, repeatable.has(endpoint), settings, caller));
    } catch (error) {
      notices.push(`${name} (${method} ${path}) is left out. ${messageOf(error)}`);
    }
    if (operations.size > LIMITS.namespaceTools || bytes > LIMITS.valueBytes)
      throw new Error('Its tools are too many for one namespace. Choose some with operations or tags.');
  }
  if (operations.size === 0)
    throw new Error(`It has no operation that can be used. ${notices[0] ?? ''}`.trim());

  const lacking = selected.filter((each) => security.lacksCredentials(each)).map(({ name }) => name);
  if (lacking.length > 0)
    notices.push(
      `No secretRef, security or oauth gives the credentials for: ${shorten(lacking.join(', '), 200)}`,
    );
  return Object.fromEntries(operations);
}

function planOf(endpoint: Endpoint, { document, settings, shapes, security, routes }: Source): Plan {
  const { method, path, operation } = endpoint;
  if (method === 'TRACE') throw new Error('TRACE would send the credentials back.');
  if (!path.startsWith('/')) throw new Error('Its path must begin with "/".');
  if (/[?#].*\{/.test(path)) throw new Error('Its path has a parameter after "?" or "#".');
  const baseUrl = settings.baseURL ?? serverOf(endpoint, document);
  const { reserved } = security;
  const parameters = readParameters(document, endpoint, reserved);
  const body = readBody(document, shapes, endpoint);
  const sentences = [operation.deprecated === true && 'Deprecated', operation.summary, operation.description];
  const said = [...new Set(sentences.flatMap((each) => textOf(each)?.trim().replace(/\.$/, '') ?? []))];
  return {
    description: shorten([...said.filter(Boolean), `${method} ${path}`].join('. '), DESCRIPTION_CHARS),
    schema: inputSchema(
      [...parameters, ...(body ? [body] : [])].map(({ argument }) => argument),
      shapes,
    ),
    template: {
      baseUrl,
      route: routeOf(endpoint),
      parameters: parameters.map(({ parameter }) => parameter),
      body: body?.format,
      accept: acceptOf(operation),
      routes,
      reserved,
      allowSlashes: settings.allowSlashes ?? [],
    },
    credentials: security.credentialsOf(endpoint).map((each) => {
      if (!('tokenUrl' in each)) return each;
      return { ...each, tokenUrl: wholeUrl(each.tokenUrl, 'oauth.tokenURL', baseUrl) };
    }),
  };
}

/** The first server that the operation, its path or the document names, with its variables' defaults. */
function serverOf({ operation, pathItem }: Endpoint, { root }: ApiDocument): string {
  const [server] = [operation, pathItem, root].flatMap(({ servers }) => listOf(servers));
  const { url, variables } = objectOf(server);
  const filled = textOf(url)?.replace(/\{([^{}]+)\}/g, (whole, name: string) => {
    const value = objectOf(objectOf(variables)[name]).default;
    return typeof value === 'string' || typeof value === 'number' ? String(value) : whole;
  });
  return wholeUrl(filled ?? '', 'baseURL');
}

function wholeUrl(text: string, setting: string, base?: string): string {
  const url = /[{}]/.test(text) ? null : URL.parse(text, base);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url.href;
  throw new Error(`The document gives no whole http or https URL for it. Set ${setting}.`);
}

/** JSON is asked for first, in the document's own media type if it has one. */
function acceptOf({ responses }: JsonObject): string {
  const offered = Object.entries(objectOf(responses))
    .filter(([status]) => status.startsWith('2'))
    .flatMap(([, response]) => Object.keys(objectOf(objectOf(response).content)));
  return `${offered.find((type) => isJsonType(type) && MEDIA_TYPE.test(type)) ?? 'application/json'}, */*;q=0.8`;
}

function operationOf(
  { description, schema, template, credentials }: Plan,
  isListed: boolean,
  { timeoutSeconds }: OpenApiSettings,
  caller: () => Promise<ApiCaller>,
): Operation {
  // As a Standard Schema, it is compiled at its first call. Arguments that make no request are refused like
  // any other invalid ones, before the call is claimed.
  const input: StandardSchema<ApiRequest> = {
    '~standard': {
      vendor: 'pawl',
      jsonSchema: { input: () => schema },
      validate(args): StandardResult {
        const problems = validateArguments(schema, args as JsonObject);
        if (problems.length > 0) return { issues: problems.map((message) => ({ message })) };
        try {
          return { value: buildRequest(template, args as JsonObject) };
        } catch (error) {
          return { issues: [{ message: messageOf(error) }] };
        }
      },
    },
  };
  const readOnly = ['GET', 'HEAD'].includes(template.route.method);
  return {
    description,
    input,
    readOnly,
    repeatable: readOnly || isListed,
    timeoutSeconds,
    run: async (request: unknown, call: CallContext) =>
      (await caller()).call(request as ApiRequest, credentials, call),
  };
}
