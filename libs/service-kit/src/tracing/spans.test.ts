import {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-node';
import { Batcher } from '../batcher.js';
import { currentTraceparent, inSpan, tracesOfBatch } from './spans.js';
import { startTracing } from './tracer.js';

const exporter = new InMemorySpanExporter();
const mockProvider = new NodeTracerProvider({
  spanProcessors: [new SimpleSpanProcessor(exporter)],
});
jest.mock('./sdk.js', () => ({ registerSdk: () => mockProvider }));

const traceId = (digit) => String(digit).repeat(32);
const request = (digit, work) =>
  inSpan({ name: 'request' }, `00-${traceId(digit)}-00f067aa0ba902b7-01`, work);
const finished = (name) => exporter.getFinishedSpans().filter((span) => span.name === name);

beforeAll(() => {
  mockProvider.register();
  return startTracing('test');
});
afterEach(() => exporter.reset());

test('a batch has a span in the trace of each item, linked to the one that holds the shared work', async () => {
  let traces;
  const run = async (items) => {
    traces = tracesOfBatch(items, String);
    await inSpan({ name: 'shared' }, currentTraceparent(), async () => undefined);
    return items;
  };
  const batcher = new Batcher({ name: 'batch', maxWeight: 10, run });
  await Promise.all([
    batcher.add('untraced'),
    request(1, () => batcher.add('a')),
    request(2, () => batcher.add('b')),
  ]);

  const [a, b] = finished('batch');
  expect(traces).toEqual({
    a: `00-${traceId(1)}-${a.spanContext().spanId}-01`,
    b: `00-${traceId(2)}-${b.spanContext().spanId}-01`,
  });
  expect(b.links.map((link) => link.context)).toEqual([a.spanContext()]);
  expect(b.attributes).toEqual({ 'doorbuster.batch.size': 3 });
  expect(finished('shared').map((span) => span.parentSpanContext)).toMatchObject([
    { spanId: a.spanContext().spanId },
  ]);
});

test('an untraced batch does not join the trace of the request that set the batcher going', async () => {
  const batcher = new Batcher({
    name: 'batch',
    maxWeight: 1,
    run: async () => [currentTraceparent()],
  });
  const open = request(1, () => batcher.add('a').then(() => untraced));
  const untraced = batcher.add('untraced');
  expect(await open).toBeUndefined();
  expect(finished('batch')).toHaveLength(1);
});

test("a failure marks the span with the error's type, and keeps its message out", async () => {
  const fail = () => Promise.reject(new RangeError('hunter2'));
  await expect(request(1, fail)).rejects.toThrow('hunter2');
  const [{ attributes, status, events }] = finished('request');
  expect({ attributes, status, events }).toEqual({
    attributes: { 'error.type': 'RangeError' },
    status: { code: 2 },
    events: [],
  });
});
