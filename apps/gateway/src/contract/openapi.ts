import { caseCommandSchema, forkSchema, messageSchema, signalSchema, startSchema } from '@pawl/protocol';
import { z } from 'zod';
import type { Operation } from './operation.ts';
import { tokenRequest } from './operations/access.ts';
import { chatRequest } from './operations/chat.ts';
import { erasureRequest } from './operations/erasures.ts';
import { OPERATIONS } from './operations/index.ts';
import { triggerRequest } from './operations/schedules.ts';
import { problem, PROBLEM_JSON, STATUS_OF, type ProblemCode } from './problems.ts';
import { approval, definitionFile, pauseRequest, reassignment, rejection, reply } from './requests.ts';
import * as responses from './responses/index.ts';

const ALWAYS: ProblemCode[] = [
  'INVALID_INPUT',
  'UNAUTHENTICATED',
  'FORBIDDEN',
  'INTERNAL_ERROR',
  'UNAVAILABLE',
];
const WITH_BODY: ProblemCode[] = ['BODY_TOO_LARGE', 'UNSUPPORTED_MEDIA_TYPE'];
const securitySchemes = { bearer: { type: 'http', scheme: 'bearer' } };

const components = z.registry<{ id: string }>();
const NAMED = {
  ...responses,
  startRequest: startSchema,
  forkRequest: forkSchema,
  signalRequest: signalSchema,
  messageRequest: messageSchema,
  caseCommand: caseCommandSchema,
  chatRequest,
  tokenRequest,
  triggerRequest,
  erasureRequest,
  pauseRequest,
  definitionFile,
  approval,
  reassignment,
  rejection,
  reply,
  problem,
};
for (const [name, schema] of Object.entries<z.ZodType>(NAMED)) {
  components.add(schema, { id: name.charAt(0).toUpperCase() + name.slice(1) });
}

/** The OpenAPI 3.1 document, made from the schemas that check requests. */
export function describeApi(): object {
  const paths: Record<string, object> = {};
  for (const [operationId, operation] of Object.entries<Operation>(OPERATIONS)) {
    const { path, method } = operation;
    paths[path] = { ...paths[path], [method]: { operationId, ...describe(operation) } };
  }
  // As inputs, the objects in responses stay open to fields that a later release adds.
  const { schemas } = z.toJSONSchema(components, { io: 'input', uri });
  for (const schema of Object.values(schemas)) {
    delete schema.$id;
    delete schema.$schema;
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Pawl', version: '1' },
    paths,
    components: { schemas, securitySchemes },
  };
}

function describe(operation: Operation): object {
  const { path, summary, roles, query, headers, body } = operation;
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => name);
  return {
    summary,
    security: security(roles),
    parameters: [
      ...inPath.map((name) => ({ name, in: 'path', required: true, schema: { type: 'string' } })),
      ...parameters('query', query),
      ...parameters('header', headers),
    ],
    requestBody: body && {
      required: !body.safeParse({}).success,
      content: content('application/json', body),
    },
    responses: { ...successes(operation), ...problems(operation) },
  };
}

/** Each item is one way in. */
function security(roles: Operation['roles']): object[] {
  if (roles === 'public') return [];
  return roles === 'any'
    ? [{ bearer: [] }]
    : [...new Set([...roles, 'admin'])].map((role) => ({ bearer: [role] }));
}

function parameters(place: string, schema: z.ZodObject | undefined): object[] {
  const { properties = {} } = schema ? z.toJSONSchema(schema) : {};
  return Object.entries(properties).map(([name, property]) => {
    const { description, ...rest } = property as z.core.JSONSchema.JSONSchema;
    return { name, in: place, description, schema: rest };
  });
}

function successes({ response, accepted, stream, ends }: Operation): object {
  const json = response && content('application/json', response);
  const events = stream && { 'text/event-stream': { schema: { type: 'string', description: stream } } };
  return {
    200: { description: 'Success.', content: { ...json, ...events } },
    ...(accepted && { 202: { description: accepted, content: json } }),
    ...(ends && { 204: { description: 'A stream was asked for, and no event is left to come.' } }),
  };
}

function problems({ method, problems: own = [] }: Operation): object {
  const codes = [...ALWAYS, ...(method === 'get' ? [] : WITH_BODY), ...own];
  return Object.fromEntries(
    codes.map((code) => {
      const status = STATUS_OF[code];
      const description = codes.filter((other) => STATUS_OF[other] === status).join(', ');
      return [status, { description, content: content(PROBLEM_JSON, problem) }];
    }),
  );
}

function content(mediaType: string, schema: z.ZodType): object {
  const { id } = components.get(schema) ?? {};
  if (id === undefined) throw new Error('Every body needs a name among the components.');
  return { [mediaType]: { schema: { $ref: uri(id) } } };
}

function uri(id: string): string {
  return `#/components/schemas/${id}`;
}
