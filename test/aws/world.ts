import { kindsWith } from '../../src/app/catalog.ts';
import { matchResources } from '../../src/app/scan/select.ts';
import type { ConnectOptions } from '../../src/common/connect-options.ts';
import { planTargeted } from '../../src/engine/sweep/plan.ts';
import { aws as awsCloud } from '../../src/providers/aws/cloud.ts';
import { EKS } from '../../src/sandbox/aws/resources.ts';
import { addEksMachine, cniEni, type SandboxOptions } from '../../src/sandbox/index.ts';
import { clusterData, judgeObjects } from '../support/rules.ts';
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
    /** By the rules alone, with no request. */
    async ruling(id: string) {
      const data = clusterData(cluster, { side: 'aws', account: EKS.account, group: EKS.region });
      const listed = [
        ...aws.list('instance').map((each) => ({ ...each, OwnerId: EKS.account })),
        ...aws.list('eni'),
        ...aws.list('volume'),
      ];
      const report = await judgeObjects({ ...data, kinds: kindsWith(awsCloud), objects: [...data.objects, ...listed] });
      return report.resources.find((each) => each.id === id);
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
