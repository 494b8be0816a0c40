import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { commandLine } from '../cli/support.ts';
import { metricsOf } from '../support/metrics.ts';
import { CHART } from './support/helm.ts';
import { promtool } from './support/promtool.ts';

const RULES = join(CHART, 'alerts.yaml');
const RULE_TESTS = fileURLToPath(new URL('../deploy/alerts.promtool.yaml', import.meta.url));

test('promtool accepts the alert rules, and they pass their unit tests', async () => {
  expect(await promtool(['check', 'rules', '--lint-fatal', RULES])).toContain('SUCCESS');
  expect(await promtool(['test', 'rules', RULE_TESTS])).toContain('SUCCESS');
});

test("promtool accepts a running watch's metrics, which have every series that the rules name", async () => {
  const { output } = commandLine().start(['watch', '--demo', '--metrics', '127.0.0.1:0']);
  const { scrape, scrapeWhen } = await metricsOf(output);
  await promtool(['check', 'metrics'], (await scrape()).text);
  const { text, all } = await scrapeWhen(({ of }) => of('subnet_free_addresses').length);
  await promtool(['check', 'metrics'], text);
  await expect(promtool(['check', 'metrics'], `${text}flotsam_torn{`)).rejects.toThrow('parsing error');

  const named = readFileSync(RULES, 'utf8').match(/flotsam_\w+/g)!;
  expect(all.map(({ metric }) => metric)).toEqual(expect.arrayContaining(named));
});
