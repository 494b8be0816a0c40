import { onTestFinished } from 'vitest';
import type { ConnectOptions } from '../../src/common/connect-options.ts';
import type { Environment } from '../../src/common/environment.ts';
import type { ResourceReport, ScanReport } from '../../src/engine/scan/report.ts';
import { planSweep, planTargeted } from '../../src/engine/sweep/plan.ts';
import type { Result } from '../../src/engine/sweep/result.ts';
import type { TokenSupplier } from '../../src/providers/cloud.ts';
import { addMachine } from '../../src/sandbox/index.ts';
import type { JsonObject } from '../../src/sandbox/json.ts';
import { emptySandbox, isolatedEnv, verdictsOf } from '../support/session.ts';
import { connect, type TestSession } from '../support/test-session.ts';

/** The healthy machine that binds a world's cluster to its resource group. */
export const LIVE = 'aks-general-live1';

export type World = Awaited<ReturnType<typeof openWorld>>;

type ShortKind = 'nic' | 'vm' | 'disk' | 'public-ip' | PartKind;
export type PartKind = 'lb-frontend' | 'lb-rule' | 'lb-probe' | 'nsg-entry' | 'private-link-service';

interface Options {
  connect?: ConnectOptions;
  env?: Environment;
  tokens?: TokenSupplier;
  wide?: boolean;
}

/** Builder options that patch a resource's `properties`. */
export const properties = (patch: JsonObject) => ({ overrides: { properties: patch } });

/** A sandbox, with Flotsam's commands against it. Each connects afresh, and all share one state folder. */
export async function openWorld({ empty = false, throttle = false } = {}) {
  const sandbox = await emptySandbox({ throttle });
  const env = isolatedEnv(sandbox.env);
  if (!empty) addMachine(sandbox, 'general-live1');

  async function open(options: Options): Promise<{ session: TestSession; report: ScanReport }> {
    const host = { face: 'cli', env: { ...env, ...options.env }, tokens: options.tokens } as const;
    const session = await connect(options.connect ?? {}, host);
    onTestFinished(() => session.close());
    return { session, report: (await session.scan({ wide: options.wide })).report };
  }

  return {
    ...sandbox,

    async scan(options: Options = {}) {
      const { report } = await open(options);
      return {
        ...report,
        find: (kind: ShortKind, name: string) => find(report, kind, name),
        verdicts: (kind: ShortKind) => verdictsOf(report, `azure-${kind}`),
      };
    },

    async sweep(options: Options & { afterPlan?: () => unknown } = {}): Promise<Result[]> {
      const { session, report } = await open(options);
      const plan = planSweep(report, report.resources);
      options.afterPlan?.();
      return (await session.apply(plan, { approval: {} })).results;
    },

    async remove(
      kind: ShortKind,
      name: string,
      options: Options & { confirm?: boolean; snapshotFirst?: boolean } = {},
    ) {
      const { session, report } = await open(options);
      const approval = { confirmedNames: options.confirm ? [name] : [], snapshotFirst: options.snapshotFirst };
      return (await session.apply(planTargeted(report, [find(report, kind, name)]), { approval })).results[0]!;
    },

    /** The names that a DELETE was sent for, whether or not Azure granted it. */
    deleted: () =>
      sandbox.azure.traffic
        .requests({ method: 'DELETE' })
        .map(({ path }) => path.split('/').at(-1))
        .sort(),
  };
}

function find(report: ScanReport, kind: ShortKind, name: string): ResourceReport {
  const resource = report.resources.find((each) => each.kind === `azure-${kind}` && each.name === name);
  if (!resource) throw new Error(`The scan has no ${kind} ${name}.`);
  return resource;
}
