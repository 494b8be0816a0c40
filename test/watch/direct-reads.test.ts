import { expect, onTestFinished, test } from 'vitest';
import { Scanner } from '../../src/app/scan/scanner.ts';
import { DirectReads } from '../../src/app/watch/direct-reads.ts';
import { PolledLists } from '../../src/app/watch/polled-lists.ts';
import { CLUSTER_SIDE } from '../../src/common/ids.ts';
import { listBehind, type Source } from '../../src/engine/model/source.ts';
import { isUnwanted } from '../../src/engine/model/verdict.ts';
import { minutes, startDemo } from '../../src/sandbox/index.ts';
import { openSession } from '../support/session.ts';

test.each(['demo-aks', 'demo-eks', 'demo-gke'])('a direct read changes no verdict of %s', async (context) => {
  const demo = await startDemo({ throttle: false, tls: false });
  onTestFinished(() => demo.close());
  const { scanner } = await openSession(demo.env, { context });
  const { connection } = scanner;
  const { scan: listed } = await scanner.scan();
  const options = { signal: new AbortController().signal, staleMs: minutes(5) };
  const lists = new PolledLists(connection, options);
  const direct = new DirectReads(connection, lists, options);
  const bySource = new Map(listed.facts.bySource);
  for (const source of new Set(listed.kinds.map(({ candidates }) => listBehind(candidates)))) {
    if (source.side === CLUSTER_SIDE) continue;
    const listing = await lists.read(source);
    const flagged = [...listed.judgements.values()].filter(
      (each) => listBehind(each.kind.candidates) === source && isUnwanted(each),
    );
    const ids = flagged.slice(0, 20).map(({ resource }) => source.outerIdOf?.(resource.id) ?? resource.id);
    if (ids.length > 0) await direct.read(source, ids);
    expect(ids.map((id) => direct.of(source, id)?.status)).toEqual(ids.map(() => 'found'));
    bySource.set(source, { reading: direct.over(source, listing) });
  }
  const gateways = new Map(
    [...connection.gateways].map(([side, gateway]) => [
      side,
      Object.assign(Object.create(gateway), {
        list: async (source: Source) => bySource.get(source)?.reading ?? gateway.list(source, {}),
      }),
    ]),
  );
  const again = await new Scanner({ ...connection, gateways }, scanner.options, scanner.host, scanner.policies).scan();
  const verdictsOf = ({ judgements }: typeof listed) =>
    new Map([...judgements].map(([key, { verdict }]) => [key, verdict]));
  expect(verdictsOf(again.scan)).toEqual(verdictsOf(listed));
});
