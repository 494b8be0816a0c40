import { completePolicy, entryLenses, policyCounts, policyProblems, type Completion } from '../../assistant/policy.ts';
import type { DocumentProblem } from '../../assistant/problem.ts';
import { isProse } from '../../assistant/relevance.ts';
import { idKey } from '../../common/ids.ts';
import { looksLikePolicy } from '../../common/policy-likeness.ts';
import { joined } from '../../common/text.ts';
import type { Policy } from '../../engine/model/policy.ts';
import type { Resource } from '../../engine/model/resource.ts';
import type { PolicyStore } from '../../files/policy-store.ts';
import { allKinds } from '../catalog.ts';
import { policiesFor } from '../connect/connect.ts';
import { protectable } from '../scan/policy-notices.ts';
import type { AssistedTarget, Lens, OpenDocument, Workspace } from './assistant.ts';

const WHERE_IT_BELONGS =
  'Flotsam reads .flotsam.yaml or .flotsam.yml at the top of a workspace folder or above it, and your own policy. ' +
  'Move these entries there, or name this file with the setting flotsam.policy .';

/** Answers about policy files, and about files that only look like them. */
export class PolicyAssistant {
  private readonly kinds = allKinds();

  constructor(private readonly workspace: Workspace) {}

  isPolicy({ path, text, languageId, address }: OpenDocument): boolean {
    if (address) return false;
    if (looksLikePolicy(path ?? '', isProse(languageId) ? '' : text)) return true;
    return includes(this.nextStore(), path) || this.targetsUnder(path).length > 0;
  }

  /** The policy that documents are judged by. */
  load(): Promise<Policy> {
    const named = this.workspace.targets().find(({ session }) => session.options.policy !== undefined);
    return this.nextStore(named?.session.options.policy).load();
  }

  problems({ text, path }: OpenDocument): DocumentProblem[] {
    return policyProblems(text, this.kinds, this.whyNotInForce(path));
  }

  lenses({ text, path }: OpenDocument): Lens[] {
    const targets = this.targetsUnder(path);
    if (targets.length === 0 && this.whyNotInForce(path) !== undefined)
      return entryLenses(text, this.kinds, 'Not in force: it protects nothing');
    return policyCounts(text, this.kinds, scannedResources(targets), Date.now());
  }

  completions({ text }: OpenDocument, offset: number): Completion[] {
    return completePolicy(text, offset, this.kinds, scannedResources(this.workspace.targets()) ?? []);
  }

  /** A target keeps the policy files that it was connected with. */
  private whyNotInForce(path: string | undefined): string | undefined {
    const under = this.targetsUnder(path);
    const without = this.workspace.targets().filter((target) => !under.includes(target));
    const isNext = includes(this.nextStore(), path);
    if (!isNext && under.length === 0)
      return `This policy is not in force, so it protects nothing.\n${WHERE_IT_BELONGS}`;
    if (without.length === 0) return undefined;
    const labels = joined(without.map(({ label }) => label));
    return `This policy is not in force for ${labels}.\n${isNext ? 'Disconnect, and connect again.' : WHERE_IT_BELONGS}`;
  }

  private targetsUnder(path: string | undefined): AssistedTarget[] {
    return this.workspace.targets().filter(({ session }) => path !== undefined && session.usesPolicy(path));
  }

  /** The files that the next connection would read. */
  private nextStore(named?: string): PolicyStore {
    const { policy = named, folders } = this.workspace.policyPlaces();
    return policiesFor({ policy, folders }, { face: 'editor', env: this.workspace.env });
  }
}

function includes(store: PolicyStore, path: string | undefined): boolean {
  return path !== undefined && store.includes(path);
}

/** Nothing before the first scan. */
function scannedResources(targets: readonly AssistedTarget[]): Resource[] | undefined {
  const scans = targets.flatMap(({ latestScan }) => latestScan?.scan ?? []);
  if (scans.length === 0) return undefined;
  return scans.flatMap(({ judgements }) => {
    const judged = [...judgements.values()];
    // A NIC is judged and also goes with its VM. The judged one comes last, so that it is the one that stays.
    const resources = [...judged.flatMap(protectable), ...judged.map(({ resource }) => resource)];
    return [...new Map(resources.map((resource) => [idKey(resource.id), resource])).values()];
  });
}
