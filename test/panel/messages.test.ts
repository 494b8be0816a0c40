import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { exploreRaces } from '../../src/app/index.ts';
import type { Target } from '../../src/engine/model/target.ts';
import { pageHtml } from '../../src/extension/panel/page-html.ts';
import { findingsById } from '../../src/extension/panel/rows.ts';
import { savedPanelState } from '../../src/extension/panel/saved-state.ts';
import { entryOf, sendReports } from '../../src/extension/panel/target-messages.ts';
import type { TargetState } from '../../src/extension/targets.ts';
import { hostMessage, pageMessage } from '../../src/protocol/panel.ts';
import { startDemo } from '../../src/sandbox/index.ts';
import { openSession } from '../support/session.ts';
import { linkedPage } from './support.ts';

const fixture = (name: string): unknown =>
  JSON.parse(readFileSync(new URL(`../fixtures/formats/${name}`, import.meta.url), 'utf8'));
const row = (index: number) =>
  ({ id: `id-${index}`, kind: 'azure-nic', name: `nic-${index}`, verdict: 'orphan', reason: '', holds: [] }) as const;
const indexes = (length: number) => Array.from({ length }, (_, index) => index);

test('the page can read everything that the host makes of each demo cluster', async ({ onTestFinished }) => {
  const demo = await startDemo({ throttle: false });
  onTestFinished(() => demo.close());
  for (const context of demo.contexts) {
    const session = await openSession(demo.env, { context });
    const { report: scan } = await session.scan();
    const diagnosis = await session.diagnose({});
    const { store, outbox, settle } = linkedPage();
    sendReports(outbox, { scan, diagnosis, causes: diagnosis.causes, cloud: session.cloud, aim: {}, identities: {} });
    outbox.sendValues({ exploration: exploreRaces(diagnosis.versions.fixes) });
    await settle();

    expect(store.isOutOfStep).toBe(false);
    expect(store.data.resources?.map(({ id }) => id)).toEqual(scan.resources.map(({ id }) => id));
    expect(store.data.findings).toHaveLength(diagnosis.findings.length);
    for (const cause of store.data.causes ?? []) {
      expect(store.data.resources?.filter((each) => each.cause === cause.id)).toHaveLength(cause.resources);
    }
    for (const resource of scan.resources) hostMessage.parse({ type: 'values', values: { resource } });
  }
});

test('two findings of one code on one object are two rows', () => {
  const finding = { code: 'drain-blocked', object: { kind: 'Node', name: 'a' } } as Parameters<
    typeof findingsById
  >[0][0];
  expect(findingsById([finding, finding]).size).toBe(2);
});

test('the host hears when the user changes the view, and not when it did so itself', () => {
  const { page, store } = linkedPage();
  store.receive({ type: 'navigate', to: { view: 'plan' } });
  store.choose({ view: 'plan', planGroup: 'skipped' });
  expect(page.sent).toEqual([]);
  store.goTo({ view: 'resources', resourceId: 'a' });
  store.choose({ view: 'history' });
  expect(page.sent).toMatchObject([{ request: { type: 'moved' } }, { request: { type: 'moved' } }]);
});

test('targets of one name can be told apart', () => {
  const entry = (mode: Target['mode'], from?: string[]) =>
    entryOf({ label: 'prod', target: { mode }, aim: { from } } as TargetState);
  expect([entry('live').label, entry('demo').label]).toEqual(['prod', 'prod (demo)']);
  expect(entry('files', ['a/prod']).id).not.toBe(entry('files', ['b/prod']).id);
});

describe('long lists', () => {
  test('arrive in small chunks, and the first rows show before the last have left', async () => {
    const { page, store, outbox, settle } = linkedPage();
    outbox.sendList('resources', indexes(5000), row);
    expect(store.data.resources).toHaveLength(500);
    await settle();
    expect(page.received).toHaveLength(10);
    expect(store.data.resources).toHaveLength(5000);
  });

  test('replace the old list only once whole, and a newer one cuts an older short', async () => {
    const { page, store, outbox, settle } = linkedPage();
    outbox.sendList('resources', indexes(3), row);
    await settle();
    outbox.sendList('resources', indexes(5000), row);
    expect(store.data.resources).toHaveLength(3);
    outbox.sendList('resources', [], row);
    await settle();
    expect(store.data.resources).toEqual([]);
    expect(page.received).toHaveLength(3);
  });

  test('are not shown with a chunk missing', () => {
    const { store } = linkedPage();
    store.receive({ type: 'chunk', list: 'resources', offset: 1, total: 1, items: [row(1)] });
    expect(store.data.resources).toBeUndefined();
  });
});

describe('malformed messages', () => {
  test.each([null, 'ready', { type: 'values', values: { targets: 'all' } }, { type: 'chunk', list: 'other' }])(
    'the page says that it is out of step after %j',
    (message) => {
      const { store } = linkedPage();
      store.receive(message);
      expect(store.isOutOfStep).toBe(true);
    },
  );

  test.each([
    { type: 'apply', planId: 'p' },
    { type: 'apply', planId: 'p', ids: [] },
    { type: 'apply', ids: ['a'] },
    { type: 'dryRun', ids: [] },
    { type: 'sweep' },
  ])('the host refuses %j', (request) => {
    expect(pageMessage.safeParse({ targetId: 't', request }).success).toBe(false);
  });

  test('a page cannot supply an approval or a plan', () => {
    const request = { type: 'apply', planId: 'p', ids: ['a'] };
    const padded = { ...request, approval: { maxMachines: 99 }, plan: { items: [] } };
    expect(pageMessage.parse({ targetId: 't', request: padded }).request).toEqual(request);
  });
});

describe('what is kept', () => {
  const target = (targetId: string | null) => ({ type: 'target', targetId, targets: [] });

  test('choices come back for the same target, and only the view for another', () => {
    const { store } = linkedPage(fixture('panel-choices-v1.json'));
    store.receive(target(null));
    store.receive(target('prod'));
    expect(store.choices).toMatchObject({ filters: { search: 'batch' }, resources: { selected: ['a', 'b'] } });
    store.receive(target('staging'));
    expect(store.choices).toMatchObject({ view: 'resources', filters: { search: '' }, resources: { selected: [] } });
  });

  test.each([undefined, 'junk', { version: 2, view: 'plan' }])('%j gives the defaults', (saved) => {
    expect(linkedPage(saved).store.choices.view).toBe('overview');
  });

  test('the host reads its own memory', () => {
    expect(savedPanelState.parse(fixture('panel-memory-v1.json'))).toEqual(fixture('panel-memory-v1.json'));
  });
});

test('the page may load only its own files, and holds no inline code', () => {
  const html = pageHtml({ cspSource: 'own:', script: 'own:panel.js', styles: 'own:panel.css' });
  expect(html).toContain("default-src 'none'");
  expect(html).toContain('script-src own:;');
  expect(html).not.toMatch(/unsafe-|<style|style=|<script[^>]*>[^<]/);
});
