import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import protobuf from 'protobufjs';
import { onTestFinished } from 'vitest';

/** The fields of OTLP's two requests that tests read, under their numbers in the standard. */
const { root } = protobuf.parse(`syntax = "proto3";
  message Value { oneof value { string text = 1; bool flag = 2; int64 whole = 3; double real = 4; List list = 5; } }
  message List { repeated Value values = 1; }
  message Pair { string key = 1; Value value = 2; }
  message Resource { repeated Pair attributes = 1; }

  message Traces { repeated ResourceSpans resources = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scopes = 2; }
  message ScopeSpans { repeated Span items = 2; }
  message Span {
    bytes trace = 1; bytes id = 2; string state = 3; bytes parent = 4; string name = 5;
    fixed64 start = 7; fixed64 end = 8; repeated Pair attributes = 9; Status status = 15;
  }
  message Status { string message = 2; int32 code = 3; }

  message Metrics { repeated ResourceMetrics resources = 1; }
  message ResourceMetrics { Resource resource = 1; repeated ScopeMetrics scopes = 2; }
  message ScopeMetrics { repeated Metric items = 2; }
  message Metric { string name = 1; Histogram histogram = 9; }
  message Histogram { repeated Point points = 1; }
  message Point { fixed64 count = 4; double sum = 5; repeated Pair attributes = 9; }`);

const valueOf = ({ text, flag, whole, real, list }) =>
  text ?? flag ?? whole ?? real ?? list?.values.map(valueOf);
const recordOf = (pairs) => Object.fromEntries(pairs.map(({ key, value }) => [key, valueOf(value)]));
const hex = (bytes = []) => Buffer.from(bytes).toString('hex');

function itemsOf(request, body) {
  const type = root.lookupType(request);
  const { resources } = type.toObject(type.decode(body), { longs: Number, arrays: true });
  return resources.flatMap(({ resource, scopes }) => {
    const service = recordOf(resource.attributes)['service.name'];
    return scopes.flatMap(({ items }) => items.map((item) => ({ ...item, service })));
  });
}

/** An OTLP endpoint on loopback, for the default protocol: protobuf over HTTP. It ends with the test. */
export async function startCollector() {
  const [spans, points, bodies] = [[], [], []];
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    bodies.push(body);
    if (request.url === '/v1/traces') {
      for (const { trace, id, parent, attributes, ...span } of itemsOf('Traces', body))
        spans.push({ ...span, trace: hex(trace), id: hex(id), parent: hex(parent), ...recordOf(attributes) });
    } else {
      for (const { name, histogram } of itemsOf('Metrics', body))
        for (const { attributes, ...point } of histogram.points)
          points.push({ name, ...point, ...recordOf(attributes) });
    }
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return {
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}` },
    spans,
    points,
    /** Every byte that it was sent. */
    received: () => Buffer.concat(bodies).toString(),
  };
}

export const CALLER = { trace: '5e'.repeat(16), span: '7c'.repeat(8) };
export const TRACEPARENT = `00-${CALLER.trace}-${CALLER.span}-01`;

/** The way from the caller's span to each of these. Throws if one of them is not connected to it. */
export function pathsOf(spans, label = ({ name }) => name) {
  const pathTo = (span) => {
    if (span.parent === CALLER.span) return label(span);
    const parent = spans.find(({ id }) => id === span.parent);
    if (!parent) throw new Error(`The parent of "${span.name}" was not exported.`);
    return `${pathTo(parent)} > ${label(span)}`;
  };
  return spans.map(pathTo);
}
