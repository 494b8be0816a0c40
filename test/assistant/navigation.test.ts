import { expect, it } from 'vitest';
import { Directory } from '../../src/assistant/resources/directory.ts';
import { definitionsAt, search } from '../../src/assistant/resources/navigation.ts';
import { symbolOf } from '../../src/server/documents/convert.ts';
import { lease, machine, nodePool } from '../../src/sandbox/index.ts';
import { folderOf, json, list } from '../offline/support.ts';
import { openSession } from '../support/session.ts';

const live = machine('general-aaaaa');

/** After a plain scan, which lists no NodePools. */
async function viewOf(objects: unknown[], more = {}) {
  const folder = folderOf({ 'cluster.json': json(list([live.claim, live.node, live.lease, ...objects])), ...more });
  const { report, scan } = await (await openSession({}, { from: [folder] })).scan();
  expect(report.sources.map(({ name }) => name)).not.toContain('nodepools');
  return { targetId: 't', label: 'prod', aim: {}, directory: new Directory(report, scan) };
}

it('goes to a NodePool from its name and from its claim, before any diagnosis', async () => {
  const view = await viewOf([nodePool('general')]);
  const idsAt = (text: string, self?: Parameters<typeof definitionsAt>[0]['self']) =>
    definitionsAt({ text, offset: text.length - 1, self }, [view]).map(({ known }) => known.id);
  expect(idsAt('karpenter.sh/nodepool: general')).toEqual(['nodepools/general']);
  expect(idsAt('karpenter.sh/nodepool: generic')).toEqual([]);
  expect(idsAt('apiVersion', search('nodeclaim', [view])[0])).toEqual(['nodepools/general']);
});

it('answers the first word of a query with symbols that VS Code can narrow by the rest', async () => {
  const leases = Array.from({ length: 1001 }, (_, index) => lease(`gone-${index}`));
  const symbols = search('e', [await viewOf(leases)]).map((each) => symbolOf(each, true));
  expect(symbols[0]).toMatchObject({
    name: 'gone-0 (orphan node lease)',
    containerName: 'orphan node lease gone-0 in prod',
  });
  expect(symbols.filter(({ name }) => name.includes('orphan'))).toHaveLength(1000);
  expect(symbols.map(({ name }) => name)).toContain('general-aaaaa (NodeClaim)');
});
