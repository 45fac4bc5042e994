import type { Operation } from '../operation.ts';
import * as requests from '../requests.ts';
import * as responses from '../responses/definitions.ts';

export const DEFINITION_OPERATIONS = {
  publishDefinition: {
    method: 'post',
    path: '/v1/definitions',
    summary: 'Store a definition and make it current',
    roles: ['admin'],
    body: requests.definitionFile,
    response: responses.publication,
    problems: ['INVALID_DEFINITION'],
  },
  listDefinitions: {
    method: 'get',
    path: '/v1/definitions',
    summary: 'List the published definitions, with their versions',
    roles: ['viewer'],
    response: responses.definitionPage,
  },
  getDefinition: {
    method: 'get',
    path: '/v1/definitions/{kind}/{ref}',
    summary: "Read a definition's current version or, as `name@3`, another",
    roles: ['viewer'],
    response: responses.definition,
    problems: ['DEFINITION_NOT_FOUND'],
  },
  listCapabilities: {
    method: 'get',
    path: '/v1/capabilities',
    summary: 'List the registered tools',
    roles: ['caller', 'viewer'],
    response: responses.capabilityPage,
  },
} as const satisfies Record<string, Operation>;
