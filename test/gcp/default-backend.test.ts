import { describe, expect, it } from 'vitest';
import { ingressChain } from '../../src/sandbox/gcp/load-balancers.ts';
import { commandLine } from '../cli/support.ts';
import { balanced, except, SHOP } from './load-balancer-world.ts';

describe.each([1, 2] as const)('the default backend behind the last v%i Ingress', (version) => {
  async function leaked() {
    const world = await balanced();
    const { parts, shared } = world.leak(ingressChain(world.ours, { ...SHOP, version, hasTls: true }));
    return { world, parts, backend: except(shared, 'firewall'), ...commandLine(world.sandbox.env) };
  }

  it("is an orphan with the chain, is kube-system's, and goes in the same sweep", async () => {
    const { world, parts, backend, run } = await leaked();
    const { of, verdicts } = await world.scanned();
    expect(verdicts([...parts, ...backend])).toEqual(['orphan']);
    expect(backend.map((each) => of(each).namespace)).toEqual(['kube-system', 'kube-system']);
    await run(['sweep', '--yes', '--all-kinds']);
    expect(world.left([...parts, ...backend])).toEqual([]);
  });

  it("stays in a sweep of the Ingress's namespace", async () => {
    const { world, parts, backend, run } = await leaked();
    const { code } = await run(['sweep', '--yes', '--all-kinds', '--namespace', SHOP.namespace]);
    expect([code, world.left([...parts, ...backend])]).toEqual([0, backend]);
  });

  it('stays when the chain is deleted by name, and goes in the next sweep', async () => {
    const { world, parts, backend, run } = await leaked();
    const { code, stdout } = await run(['delete', parts[0]!.name, '--yes']);
    expect([code, stdout, world.left([...parts, ...backend])]).toEqual([
      0,
      expect.stringContaining('It is shared'),
      backend,
    ]);
    await run(['sweep', '--yes', '--all-kinds']);
    expect(world.left(backend)).toEqual([]);
  });
});
