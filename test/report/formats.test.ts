import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holdingsOf } from '../../src/engine/scan/summary.ts';
import { jsonText, markdownText, plainLines, plainText } from '../../src/report/escape.ts';
import { exportInPieces, exportReport } from '../../src/report/export/export.ts';
import { terminalWriter } from '../../src/report/next-steps.ts';
import { byCost } from '../../src/report/order.ts';
import {
  countByKind,
  describeCost,
  describeGaps,
  describePrices,
  formatCost,
  formatTotalCost,
} from '../../src/report/wording.ts';

const WORDING = { write: terminalWriter({}) };

const resultsNamed = (name: string, format: 'csv' | 'markdown') => {
  const results = [{ id: 'id', kind: 'azure-nic', name, outcome: 'deleted' as const, reason: 'Gone.' }];
  const target = { mode: 'live' as const, cluster: { name: 'prod', server: '' } };
  const data = { version: 1 as const, dryRun: false, stopped: false, results, target, digest: 'abc' };
  return exportReport({ type: 'results', data, kinds: [] }, format, WORDING);
};

test.each([0, 40, 41, 120])('the JSON of a scan of %i resources is the same in pieces', (length) => {
  const resources = Array.from({ length }, (_, index) => ({ name: `\u202e${index}`, evidence: [{ found: ']\n}' }] }));
  const report = { type: 'scan', data: { version: 1, sources: [], resources } } as never;
  expect([...exportInPieces(report, 'json', WORDING)].join('')).toBe(exportReport(report, 'json', WORDING));
});

test('terminal text shows control and bidi characters, and keeps other text', () => {
  expect(plainText('a\u001b[2J\r\u009b\u202eb\nc')).toBe('a\\u001b[2J\\u000d\\u009b\\u202eb c');
  expect(plainText('größe 日本語 👩‍💻')).toBe('größe 日本語 👩‍💻');
  expect(plainLines('a\r\nb\u0007')).toBe('a\nb\\u0007');
});

test('JSON is safe to print and loses nothing', () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom('\u009b', '\u202e', '\\', '\u2028'), fc.string({ unit: 'binary' })),
  });
  fc.assert(
    fc.property(text, (value) => {
      expect(jsonText(value)).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
      expect(JSON.parse(jsonText(value))).toBe(value);
    }),
    { seed: 1 },
  );
});

test.each([
  ['a|b', 'a\\|b'],
  ['[a](https://example.com)', '\\[a\\](https\\://example.com)'],
  ['<b>&amp;', '\\<b\\>\\&amp;'],
  ['`a` *b* _c_ \\', '\\`a\\` \\*b\\* \\_c\\_ \\\\'],
  ['@team #12 www.example.com', '\\@team \\#12 www\\.example.com'],
  ['- a\n# b', '\\- a \\# b'],
  [':tada: at 06:15:27', '\\:tada: at 06:15:27'],
  ['1. a', '1\\. a'],
  ['aks-general-x7k2p costs 3.65', 'aks-general-x7k2p costs 3.65'],
])('Markdown keeps %j as text', (text, escaped) => {
  expect(markdownText(text)).toBe(escaped);
  expect(resultsNamed(text, 'markdown')).toContain(`| deleted | azure-nic | ${escaped} | Gone. |`);
});

test.each([
  ['=1+1', "'=1+1"],
  ['\t@SUM(A1)', "'@SUM(A1)"],
  ['-2', "'-2"],
  ['a,"b"\nc', '"a,""b"" c"'],
])('CSV keeps %j as text', (name, cell) => {
  expect(resultsNamed(name, 'csv')).toBe(
    'outcome,kind,name,reason,fix,id,takes_along,subnet,addresses,monthly_usd_estimate,price_source,cluster,account,digest,after\n' +
      `deleted,azure-nic,${cell},Gone.,,id,,,,,,prod,,abc,\n`,
  );
});

test('an unknown price is never zero, and sorts between priced and free', () => {
  const priced = { cost: { sku: 'a', monthlyUsd: 1234.5, source: 'list prices, 2026-06-18' } };
  const unknown = { cost: { sku: 'b', monthlyUsd: null } };
  const free = {};
  expect([priced.cost, unknown.cost, undefined].map(formatCost)).toEqual(['$1,234.50', 'unknown', '']);
  const totals = [[priced], [priced, unknown], [unknown], [free]].map(holdingsOf);
  expect(totals.map(formatTotalCost)).toEqual(['$1,234.50', '$1,234.50+', 'unknown', '']);
  expect(totals.map(describeCost)).toEqual([
    'an estimated $1,234.50 a month',
    'an estimated $1,234.50 a month, plus 1 resource with no known price',
    'an unknown amount (1 resource with no known price)',
    undefined,
  ]);
  expect(describePrices(...totals)).toBe('Prices: list prices, 2026-06-18.');
  expect([free, unknown, priced].sort(byCost)).toEqual([priced, unknown, free]);
});

test('kinds are counted by their nouns, and sources that failed alike are one sentence', () => {
  const kinds = [{ name: 'azure-nic', singular: 'NIC', plural: 'NICs', side: 'azure' }];
  expect(countByKind([{ kind: 'azure-nic' }, { kind: 'other' }, { kind: 'azure-nic' }], kinds)).toBe(
    '2 NICs and 1 other',
  );
  const failed = { side: 'azure', status: 'failed', count: 0, error: 'Expired.', fix: 'Sign in.' } as const;
  const sources = [
    { ...failed, name: 'nics' },
    { ...failed, name: 'vms' },
    { name: 'nodes', side: 'kubernetes', status: 'ok', count: 1 } as const,
  ];
  expect(describeGaps(sources)).toEqual([{ problem: 'Could not read nics, vms: Expired.', fix: 'Sign in.' }]);
});

test('a dry run exports with what each delete takes, holds and costs', () => {
  const result = {
    id: 'id',
    kind: 'azure-vm',
    name: 'vm',
    outcome: 'would-delete' as const,
    reason: 'Gone.',
    takes: [{ id: 'nic-id', kind: 'azure-nic', name: 'nic' }],
    holds: [{ subnet: 'nodes', addresses: 30 }],
    cost: { sku: 'b', monthlyUsd: null },
  };
  const target = { mode: 'live' as const, cluster: { name: 'prod', server: '' } };
  const data = { version: 1 as const, dryRun: true, stopped: false, target, digest: 'abc', results: [result] };
  expect(exportReport({ type: 'results', data, kinds: [] }, 'csv', WORDING)).toContain(
    'would-delete,azure-vm,vm,Gone.,,id,azure-nic nic,nodes,30,unknown,',
  );
  expect(exportReport({ type: 'results', data, kinds: [] }, 'markdown', WORDING)).toMatch(
    /^## Dry run for cluster prod\n[^]*Frees 30 addresses/,
  );
});
