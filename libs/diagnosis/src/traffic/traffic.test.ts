import { keySlot } from '@doorbuster/redis-patterns';
import fc from 'fast-check';
import type { CounterOptions } from '../counting/index.js';
import { excerptOf, profileOf, withLog, type Input, type LogOptions } from './index.js';
import type { ProfileOptions } from './index.js';
import { findRates, MIN_STRETCH_REQUESTS, STRETCH_SECONDS } from './seconds.js';
import { Spool } from './spool.js';
import { fitZipf } from './zipf.js';

const defaults = { top: 10, prefix: '', shards: 3, gateways: 2, hotKeyRate: 20, maxAgeMs: 450 };
const NOON = Date.UTC(2026, 0, 31, 12) / 1000;

function inputOf(text: string): Input {
  const head = Buffer.from(text);
  async function* chunks() {
    for (let at = 0; at < head.length; at += 4099) yield head.subarray(at, at + 4099);
  }
  return { name: 'log', head: head.subarray(0, 65_536), chunks: chunks(), close() {} };
}

function profile(
  lines: string[],
  options: LogOptions & Partial<ProfileOptions> = {},
  limits?: CounterOptions,
) {
  const all = { ...defaults, ...options };
  return withLog(inputOf(lines.join('\n')), options, (log) => profileOf(log, all), limits);
}

const countsOf = ({ keys }: { keys: { key: string; count: number }[] }) =>
  Object.fromEntries(keys.map(({ key, count }) => [key, count]));
const combined = (time: string, request: string) =>
  `192.0.2.7 - - [31/Jan/2026:${time}] "${request}" 200 5 "https://ref/" "Agent/1 (a, b)"`;
/** `perSecond` requests in each second, in the reverse order of time. */
const crowd = (seconds: number, perSecond: number, keyOf: (index: number) => string) => [
  'ts,key',
  ...Array.from(
    { length: seconds * perSecond },
    (_, index) => `${NOON + Math.floor(index / perSecond)},${keyOf(index)}`,
  ).reverse(),
];

describe('formats', () => {
  const alb = (type: string, time: string, url: string) =>
    `${type}2026-01-31T${time}.186641Z app/lb/50dc 192.0.2.7:2817 10.0.0.1:80 0.000 0.001 0.000 200 200 34 366 "GET ${url} HTTP/1.1" "curl/8" - -`;

  test.each(
    Object.entries({
      combined: [
        combined('12:00:09 +0000', 'GET /b HTTP/1.1'),
        `shop:443 [2001:db8::1] ${combined('13:30:01 +0130', 'POST /a?x=1 HTTP/2.0')}\r`,
        combined('04:00:01 -0800', 'GET http://shop/a'),
      ],
      'ALB and Classic': [
        alb('h2 ', '12:00:01', 'https://shop:443/a?x=1'),
        alb('http ', '12:00:09', 'http://shop:80/b'),
        alb('', '12:00:01', 'http://shop:80/a'),
      ],
      'CloudFront, joined': [
        '#Version: 1.0',
        '#Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status',
        '2026-01-31\t12:00:01\tFRA1\t5\t192.0.2.7\tGET\td.example\t/a\t200',
        '2026-01-31\t12:00:09\tFRA1\t5\t192.0.2.7\tGET\td.example\t/b\t200',
        '#Fields: cs-uri-stem timestamp(ms)',
        `/a\t${NOON + 1}250`,
      ],
      'CSV from a spreadsheet': [
        'Clicks, January;;\r\n\r\n Date ;Time;URL;Note\r',
        '31.01.2026;12:00:01;https://shop/a?x;"two\r\nlines"\r\n;;;\r',
        '31.01.2026;12:00:09 PM; /b ;\r',
        '31.01.2026;12:00:01;"/a"\r',
      ],
      'nginx as JSON': ['01 /a?x', '09 /b', '01 /a'].map((each) =>
        JSON.stringify({
          request_time: 0.002,
          time_local: `31/Jan/2026:12:00:${each.slice(0, 2)} +0000`,
          request: `GET ${each.slice(3)} HTTP/1.1`,
        }),
      ),
      'JSON with lists': [
        `{"session":1,"events":[{"aid":"/a","ts":${NOON + 1}000},{"aid":"/b","ts":${NOON + 9}000}]}`,
        `{"session":2,"events":[]}`,
        `{"session":3,"events":[{"ts":${NOON + 1}.5,"aid":"/a"}]}`,
      ],
    }),
  )('%s', async (_, lines) => {
    const found = await profile(lines);
    expect(countsOf(found)).toEqual({ '/a': 2, '/b': 1 });
    expect(found).toMatchObject({ requests: 3, skipped: 0 });
    expect(found.time).toMatchObject({
      to: '2026-01-31T12:00:09Z',
      peak: { at: '2026-01-31T12:00:01Z', requests: 2 },
    });
  });

  test.each([
    '2026-02-01 13:05:03',
    '2026/2/1 1:05:03 pm',
    '2026-02-01T14:05:03.250+01:00',
    '20260201T130503Z',
    'Sun, 01 Feb 2026 13:05:03 GMT',
    'February 1st, 2026 at 1:05:03 PM',
    'Sun Feb 01 2026 08:05:03 GMT-0500 (Eastern Standard Time)',
    'Sun Feb  1 13:05:03 UTC 2026',
    '1769951103000000',
  ])('the time %s', async (time) => {
    const found = await profile(['sku,created_at', `a,"${time}"`]);
    expect(found.time?.from).toBe('2026-02-01T13:05:03Z');
  });

  test('an ambiguous date needs an option, or another date that settles it', async () => {
    const lines = ['time,sku', '01/02/2026 10:00:01,a'];
    await expect(profile(lines)).rejects.toThrow(
      'log: line 2: "01/02/2026 10:00:01" can be 1 February 2026 or 2 January 2026. Add --dates day-first or --dates month-first',
    );
    expect((await profile(lines, { dates: 'month-first' })).time?.from).toMatch(/^2026-01-02/);
    expect((await profile([...lines, '13/02/2026 10:00,a'])).time?.from).toMatch(/^2026-02-01/);
  });

  test('times without seconds give a peak minute, and no times give no rates', async () => {
    const lines = ['InvoiceDate,StockCode', '2026-01-31 10:07,a', '2026-01-31 10:08,a'];
    expect((await profile(lines)).time).toMatchObject({ resolutionSeconds: 60 });
    expect(await profile(lines, { time: 'none' })).toMatchObject({ time: null, whatIf: null });
  });

  test('skipped lines are counted, with the number and the cause of the first', async () => {
    const good = combined('12:00:01 +0000', 'GET /a HTTP/1.1');
    const bad = [combined('12:00:01 +0000', '-'), good.replace('Jan', 'Feb'), good.slice(0, 50)];
    expect(await profile([good, '', ...bad])).toMatchObject({
      ...{ requests: 1, skipped: 3 },
      firstSkipped: { line: 3, cause: 'it has no request such as "GET /path"' },
    });
    const table = await profile(['ts,key,note', `${NOON},a,"1\n2"`, '\x1b[2J,a,', `${NOON},a,b,c`]);
    expect(table).toMatchObject({ requests: 1, skipped: 2, firstSkipped: { line: 4 } });
    expect(table.firstSkipped?.cause).toContain('"\\u{1b}[2J" is not a time');
  });

  test('a pattern sees the query, chooses the key, and leaves out the rest', async () => {
    const lines = ['/p?id=7', '/q?id=7&x', '/about'].map((url) =>
      combined('12:00:01 +0000', `GET ${url} HTTP/1.1`),
    );
    const found = await profile(lines, { pattern: /id=(\d+)/, prefix: 'product:' });
    expect(found).toMatchObject({ keys: [{ key: '7', count: 2 }], unmatched: 1, skipped: 0 });
    expect(found.keys[0]!.slot).toBe(keySlot('product:7'));
  });

  test.each([
    [[''], 'it is empty'],
    [['when,thing', '1,2'], 'Name one of these with --key: when, thing'],
    [['ts,key', 'soon,a'], 'Line 2: "soon" is not a time'],
    [['key,note', 'a,"open', 'b,c'], 'line 2: a quote is not closed'],
    [['[', '{"key": "a"}', ']'], 'one JSON document'],
    [['{"key": 12345678901234567890}'], 'too large to be exact'],
    [['k\0e\0y\0'], 'not UTF-8'],
    [['1769860800.000001 [0 lua] "get" "a"'], 'doorbuster hotkeys'],
    [['Dear diary', 'nothing today'], 'no access log'],
  ])('%j is refused with its cause', async (lines, cause) => {
    await expect(profile(lines)).rejects.toThrow(cause);
  });
});

test('the peak and the busiest stretch are those of a plain search, in any order of lines', () => {
  const second = fc.oneof(fc.nat(200), fc.nat(9_000_000)).map((offset) => NOON + offset);
  const bursts = fc.array(fc.tuple(second, fc.integer({ min: 1, max: 900 })), { minLength: 1 });
  const property = fc.property(bursts, (all) => {
    const spool = new Spool(500);
    for (const [at, count] of all) for (let each = 0; each < count; each++) spool.add(at, each);
    const within = (first: number, last: number) =>
      all.reduce((sum, [at, count]) => sum + (at >= first && at <= last ? count : 0), 0);
    const total = within(0, Infinity);
    const { peak, stretch } = findRates(spool, total);
    spool.close();

    const measure = (first: number, last: number) => ({
      length: Math.max(last - first + 1, STRETCH_SECONDS),
      requests: within(first, last),
    });
    const [best] = all
      .flatMap(([first]) => all.map(([last]) => measure(first, last)))
      .filter(({ requests }) => requests >= Math.min(total, MIN_STRETCH_REQUESTS))
      .sort((a, b) => a.length - b.length || b.requests - a.requests);
    expect(measure(stretch.first, stretch.last)).toEqual(best);
    expect(stretch.requests).toBe(best!.requests);
    expect(peak.requests).toBe(Math.max(...all.map(([at]) => within(at, at))));
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test('a celebrity does not bend the Zipf exponent', () => {
  const counts = Array.from({ length: 2000 }, (_, rank) => Math.round(50_000 / (rank + 1) ** 0.8));
  const { exponent, topOverLaw } = fitZipf(counts.with(0, 5_000_000))!;
  expect(exponent).toBeCloseTo(0.8, 2);
  expect(topOverLaw).toBeCloseTo(100, -1);
});

test('the hot key is followed as it moves, also when the other keys do not fit', async () => {
  const keyOf = (index: number) => (index % 2 ? `tail${index}` : index < 6000 ? 'old' : 'new');
  const found = await profile(crowd(100, 100, keyOf), { top: 2 }, { maxKeys: 500 });
  expect(found.maxError).toBeGreaterThan(0);
  expect(countsOf(found)).toEqual({ old: 3000, new: 2000 });
  expect(found.time!.periods.map(({ key, share }) => `${key} ${share}`)).toEqual([
    ...Array(6).fill('old 0.5'),
    ...Array(4).fill('new 0.5'),
  ]);
  expect(found.shards.reduce((sum, { requests }) => sum + requests, 0)).toBe(10_000);
});

describe('what if', () => {
  // 180 reads per second of one key, and 120 of keys that never come again.
  const lines = crowd(30, 300, (index) => (index % 5 < 3 ? 'star' : `tail${index}`));
  async function loads(options: Partial<ProfileOptions>) {
    const { whatIf, keys } = await profile(lines, options);
    const home = keys[0]!.shard - 1;
    const byName = whatIf!.remedies.map(({ remedy, perSecond }) => [remedy, perSecond] as const);
    const plain = Object.fromEntries(byName).noRemedy!;
    /** The commands that the star causes on its own shard, and then on the others. */
    const ofStar = (perSecond: number[]) => {
      const own = perSecond.map(
        (load, node) => load - (plain[node] ?? 0) + (node === home ? 180 : 0),
      );
      return [...own.splice(home, 1), ...own].map(Math.round);
    };
    return Object.fromEntries(byName.map(([remedy, perSecond]) => [remedy, ofStar(perSecond)]));
  }
  const near = (load: number) => expect.closeTo(load, -1);

  test('each remedy moves the load as it does in the lab', async () => {
    expect(await loads({})).toEqual({
      noRemedy: [180, 0, 0],
      saltedRead: [180, 180, 180],
      dedicatedShard: [0, 0, 0, 180],
      replicaReads: [near(90), 0, 0, near(90)],
      // A third of the reads, and of 27 refills per second. The source is read for each refill.
      readCopies: [near(60 + 9 + 27), near(69), near(69)],
      nearCache: [near(2 / 0.45), 0, 0],
      clientTracking: [near(1), 0, 0],
      edgeCache: [1, 0, 0],
    });
  });

  test('a key that is hot at no single gateway gets no remedy, until the rate rises', async () => {
    expect((await loads({ gateways: 40 })).nearCache).toEqual([180, 0, 0]);
    expect((await profile(lines, { gateways: 40, rate: 5000 })).whatIf?.hotKeys).toBe(1);
  });
});

test('the excerpt for a lab has ranks and times, and no text', async () => {
  const lines = ['/a?token=secret', '/b', '/a'].map((url, index) =>
    combined(`12:00:0${index} +0000`, `GET ${url} HTTP/1.1`),
  );
  expect(await withLog(inputOf(lines.join('\n')), {}, excerptOf)).toEqual({
    ...{ from: NOON, seconds: 3, requests: 3 },
    sample: [0, 1, 0].map((rank, at) => ({ at: expect.closeTo(at + 0.5, 0), rank })),
  });
});
