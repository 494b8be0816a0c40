import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { auditLog } from '../../src/files/logs/audit-log.ts';
import { karpenterLog } from '../../src/files/logs/karpenter-log.ts';
import { readLogFile, readLogStream, readLogText } from '../../src/files/logs/read.ts';
import type { LogRecord } from '../../src/lifecycle/logs/records.ts';
import { scratchFolder } from '../support/session.ts';

const TIME = '2024-09-29T10:00:00.123Z';
const CLAIM = 'général-aaaaa';
const common = { level: 'INFO', time: TIME, message: 'launched nodeclaim', 'provider-id': 'aws:///z/i-1' };
const entry = { ...common, logger: 'controller', NodeClaim: { name: CLAIM }, allocatable: { cpu: '{1}' } };
const line = JSON.stringify(entry);
const pretty = JSON.stringify(entry, null, 2);
const LAUNCHED = { step: 'launched', claim: CLAIM, providerId: 'aws:///z/i-1', at: Date.parse(TIME) };
const prefixed = (prefix: string, text: string) => text.replace(/^/gm, prefix);

function parse(text: string, format = karpenterLog) {
  const records: LogRecord[] = [];
  return { records, report: readLogText('log', text, format, (record) => records.push(record)) };
}

async function stream(bytes: Buffer, chunkSize: number) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkSize) }, (_, index) =>
    bytes.subarray(index * chunkSize, (index + 1) * chunkSize),
  );
  const records: LogRecord[] = [];
  const report = await readLogStream({ name: 'log', isFile: true }, Readable.from(chunks), karpenterLog, (record) =>
    records.push(record),
  );
  return { records, report };
}

test.each([
  ['a JSON line', line],
  ['a pod prefix', `[pod/karpenter-6d8f/controller] ${line}`],
  ['a coloured prefix', `\u001b[32mkarpenter-6d8f\u001b[0m controller ${line}\u001b[0m`],
  ['a timestamp prefix', `${TIME} ${line}`],
  ['a container runtime’s parts', `${TIME} stdout P ${line.slice(0, 50)}\n${TIME} stdout F ${line.slice(50)}`],
  ['pretty-printing', pretty],
  ['pretty-printing without indentation', pretty.replace(/^ +/gm, '')],
  ['pretty-printing behind one prefix', `karpenter-6d8f controller ${pretty}`],
  ['pretty-printing with a prefix on each line', prefixed('[pod/karpenter-6d8f/controller] ', pretty)],
  ['a pretty-printed array', JSON.stringify([entry], null, 4)],
  ['an array on one line', JSON.stringify([entry])],
  ['a Markdown fence', `\`\`\`json\n${line}\n\`\`\``],
  ['Docker’s envelope', JSON.stringify({ log: `${line}\n`, stream: 'stdout' })],
  ['CloudWatch’s export', JSON.stringify({ events: [{ timestamp: 1, message: line }] }, null, 4)],
  ['the shape before 0.37', JSON.stringify({ ...common, logger: 'controller.nodeclaim.lifecycle', nodeclaim: CLAIM })],
  [
    'the console encoding',
    `${TIME}\tINFO\tcontroller.nodeclaim.lifecycle\tlaunched nodeclaim\t{"nodeclaim": "${CLAIM}", "provider-id": "aws:///z/i-1"}`,
  ],
])('%s gives the same record', (_, text) => {
  const { records, report } = parse(`${text}\n${text}\n`);
  expect(records).toMatchObject([LAUNCHED, LAUNCHED]);
  expect(report).toEqual({ name: 'log', lines: 2 * text.split('\n').length, unreadableLines: 0 });
});

const clean = `${line}\n${pretty}\n${line}`;
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

test.each([
  ['UTF-8', Buffer.from(clean)],
  ['a byte order mark', Buffer.from(`\uFEFF${clean}`)],
  ['CRLF', Buffer.from(clean.replaceAll('\n', '\r\n'))],
  ['PowerShell’s UTF-16', utf16(`\uFEFF${clean.replaceAll('\n', '\r\n')}\r\n`)],
  ['UTF-16 without a mark', utf16(clean)],
  ['big-endian UTF-16', utf16(`\uFEFF${clean}`).swap16()],
  ['gzip', gzipSync(clean)],
  ['gzipped UTF-16', gzipSync(utf16(`\uFEFF${clean}`))],
  ['joined gzip files', Buffer.concat([gzipSync(`${line}\n`), gzipSync(`${pretty}\n${line}`)])],
])('a log saved with %s reads like the clean one, however it is cut up', async (_, bytes) => {
  for (const chunkSize of [1, 7, 65_536]) expect(await stream(bytes, chunkSize)).toEqual(parse(clean));
});

test('unreadable lines are counted, and cost none of their neighbours', () => {
  const cutShort = pretty.split('\n').slice(0, 3).join('\n');
  const { records, report } = parse(
    ['$ kubectl logs', line.slice(0, 40), line, cutShort, line, '{"other":1}', '', cutShort].join('\n'),
  );
  expect(records.map((record) => record.line)).toEqual([3, 7]);
  expect(report).toMatchObject({ lines: 12, unreadableLines: 9 });
});

test('an entry that is cut short does not swallow prefixed lines after it', () => {
  const { records } = parse(`{\n  "level": "INFO",\n[pod/karpenter/controller] ${line}\n${TIME} ${line}\n`);
  expect(records.map((record) => record.line)).toEqual([3, 4]);
});

test('a pretty-printed export is read whole, however large', () => {
  const events = Array.from({ length: 900 }, () => ({ message: line, padding: 'x'.repeat(10_000) }));
  const { records, report } = parse(JSON.stringify({ events, searchedLogStreams: [] }, null, 4));
  expect([records.length, records[1]?.line, report.unreadableLines]).toEqual([900, 7, 0]);
});

test('a line without end is dropped rather than held', async () => {
  const { records, report } = await stream(Buffer.from(`${'x'.repeat(9 * 1024 * 1024)}\n${line}`), 65_536);
  expect([records.length, report.lines, report.unreadableLines]).toEqual([1, 2, 1]);
});

test('any text is read without an error, and every count is within its lines', () => {
  const piece = fc.oneof(
    fc.constantFrom(
      line,
      pretty,
      '{',
      '}',
      '[',
      '"',
      '\n',
      '\r\n',
      '{"level":1,"message":{}}',
      '{"verb":"get","stage":null}',
    ),
    fc.json(),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.array(piece), fc.constantFrom(karpenterLog, auditLog), (pieces, format) => {
      const { report, records } = parse(pieces.join(''), format);
      expect(Math.max(report.unreadableLines, ...records.map((record) => record.line))).toBeLessThanOrEqual(
        report.lines,
      );
    }),
    { seed: 1807, numRuns: 500 },
  );
});

test('the wrong kind of log says what was expected', () => {
  expect(parse(line, auditLog).report.error).toContain('No line of it is from a Kubernetes audit log');
  expect(parse('NAME READY\nkarpenter 1/1').report.error).toContain('kubectl logs');
  expect(parse('').report).toEqual({ name: 'log', lines: 0, unreadableLines: 0 });
});

test('gzip that is cut short keeps what came before, and says so', async () => {
  const whole = gzipSync(Array.from({ length: 5000 }, (_, index) => JSON.stringify({ ...entry, index })).join('\n'));
  const { records, report } = await stream(whole.subarray(0, whole.length - 100), 1024);
  expect(records.length).toBeGreaterThan(1000);
  expect(report.error).toContain('cut short');
});

test('a gzipped file of many chunks is read whole', async () => {
  const path = join(scratchFolder(), 'karpenter.log.gz');
  writeFileSync(path, gzipSync(`${line}\n`.repeat(5000), { level: 0 }));
  expect(await readLogFile(path, karpenterLog, () => undefined)).toEqual({
    name: path,
    lines: 5000,
    unreadableLines: 0,
  });
});

test('a file reports progress up to its size, can be cancelled, and must exist', async () => {
  const folder = scratchFolder();
  const path = join(folder, 'karpenter.log');
  const text = `${line}\n`.repeat(2000);
  writeFileSync(path, text);
  const progress: unknown[] = [];
  await readLogFile(path, karpenterLog, () => undefined, { onProgress: (...sizes) => progress.push(sizes) });
  expect(progress.length).toBeGreaterThan(1);
  expect(progress.at(-1)).toEqual([Buffer.byteLength(text), Buffer.byteLength(text)]);

  const stop = new AbortController();
  await expect(readLogFile(path, karpenterLog, () => stop.abort(), { signal: stop.signal })).rejects.toThrow('aborted');
  await expect(readLogFile(join(folder, 'none'), karpenterLog, () => undefined)).rejects.toMatchObject({
    kind: 'input',
  });
  await expect(readLogFile(folder, karpenterLog, () => undefined)).rejects.toMatchObject({ kind: 'input' });
});
