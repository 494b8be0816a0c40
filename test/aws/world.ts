import { matchResources } from '../../src/app/scan/select.ts';
import type { ConnectOptions } from '../../src/common/connect-options.ts';
import { planTargeted } from '../../src/engine/sweep/plan.ts';
import { addEksMachine, cniEni, type SandboxOptions } from '../../src/sandbox/index.ts';
import { emptySandbox, isolatedEnv, openSession, sweep } from '../support/session.ts';

export type World = Awaited<ReturnType<typeof eks>>;

/** An EKS cluster with one healthy machine. Each verb opens a new session, as each run of the CLI does. */
export async function eks(options: SandboxOptions = {}) {
  const sandbox = await emptySandbox(options);
  const { cluster, aws } = sandbox;
  const env = isolatedEnv(sandbox.env);
  const open = (connect?: ConnectOptions) => openSession(env, connect);
  const scan = async (connect?: ConnectOptions) => (await (await open(connect)).scan()).report;

  return {
    sandbox,
    cluster,
    aws,
    env,
    live: addEksMachine(sandbox, 'general-alive'),
    open,
    scan,
    /** Adds a leaked interface, and gives its id. */
    leakEni(key = 'leak', eniOptions: Parameters<typeof cniEni>[1] = {}) {
      const eni = cniEni(key, eniOptions);
      aws.put(eni);
      return eni.NetworkInterfaceId;
    },
    judged: async (id: string, connect?: ConnectOptions) =>
      (await scan(connect)).resources.find((each) => each.id === id),
    sweep: async (connect?: ConnectOptions) => (await sweep(await open(connect))).results,
    async deleteById(id: string, confirmedNames: string[], connect?: ConnectOptions) {
      const session = await open(connect);
      const { report } = await session.scan();
      const plan = planTargeted(report, matchResources(report, id));
      return (await session.apply(plan, { approval: { confirmedNames } })).results;
    },
  };
}
