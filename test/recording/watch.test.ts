import { expect, onTestFinished, test, vi } from 'vitest';
import type { WatchUpdate } from '../../src/app/watch/update.ts';
import { addLeakedInstance, addLeakedVm, nodeClaim } from '../../src/sandbox/index.ts';
import { clusterIn } from '../support/clouds.ts';
import { openSession } from '../support/session.ts';
import { brief, NEW, RACES, unregistered } from './support.ts';

test.each([
  ['azure', addLeakedVm],
  ['aws', addLeakedInstance],
] as const)(
  'a watch on %s names both races, and so does a later diagnosis',
  { timeout: 60_000 },
  async (side, launch) => {
    const sandbox = await clusterIn(side);
    const { cluster } = sandbox;
    const session = await openSession(sandbox.env);
    const stop = new AbortController();
    let last: WatchUpdate | undefined;
    const watch = session.api.watch({ signal: stop.signal, onUpdate: (update) => (last = update) });
    onTestFinished(() => stop.abort());
    await vi.waitFor(() => expect(last).toBeDefined(), 20_000);

    cluster.put(nodeClaim('gpu-raced', NEW));
    cluster.remove('nodeclaims', 'gpu-raced');
    launch(sandbox, 'gpu-raced', NEW);
    const { claim, node, ownerless, name } = unregistered('general-lease');
    cluster.put(claim, node);
    cluster.remove('nodes', name);
    cluster.remove('nodeclaims', 'general-lease');
    cluster.put(ownerless);

    const racesIn = ({ findings }: WatchUpdate['diagnosis']) =>
      brief(findings.filter(({ code }) => RACES.includes(code)));
    const expected = ['gpu-raced proven', `${name} proven`];
    await vi.waitFor(() => expect(last && racesIn(last.diagnosis)).toEqual(expected), 20_000);
    expect(last?.diagnosis.recording).toMatchObject({ gaps: [], problems: [] });
    stop.abort();
    await watch.done;
    expect(racesIn(await (await openSession(session.host.env)).diagnose())).toEqual(expected);
  },
);
