import type { FastifyRequest } from 'fastify';
import { originOf } from '../http/origin.ts';
import { hasConversations, type Offer } from '../peer/offer.ts';

export const PROTOCOL_VERSION = '1.0';

const MODES = ['text/plain', 'application/json'];
const FILE_MODES = ['image/*', 'application/pdf'];

const BEARER = {
  securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: 'Bearer' } } },
  securityRequirements: [{ schemes: { bearer: { list: [] } } }],
};

/** An offer's agent card, as JSON. An `open` gateway asks for no token. */
export function cardOf(offer: Offer, request: FastifyRequest, { open }: { open: boolean }): object {
  const { kind, name, ref, version } = offer;
  const description = offer.describe();
  const url = `${originOf(request)}/a2a/${kind}/${ref}`;
  return {
    name,
    description,
    version: String(version),
    supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: PROTOCOL_VERSION }],
    capabilities: { streaming: true, pushNotifications: false },
    defaultInputModes: hasConversations(offer) ? [...MODES, ...FILE_MODES] : MODES,
    defaultOutputModes: MODES,
    skills: [{ id: name, name, description, tags: [kind] }],
    ...(open ? {} : BEARER),
  };
}
