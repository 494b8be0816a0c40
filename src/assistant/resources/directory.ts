import { groupBy } from '../../common/collections.ts';
import { idKey } from '../../common/ids.ts';
import type { Link } from '../../engine/model/kind.ts';
import { seenItems, type Item } from '../../engine/model/source.ts';
import type { ResourceReport, ScanReport } from '../../engine/scan/report.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { kubeTypeOf } from '../../inventory/exports.ts';
import { NODE_POOL_LABEL } from '../../providers/kubernetes/lookups.ts';
import type { KubeObject, Metadata } from '../../providers/kubernetes/object.ts';
import { nodePools } from '../../providers/kubernetes/sources.ts';

/** One object that a scan read, or a NodePool that those name. */
export interface Known {
  source: string;
  id: string;
  /** Such as `NIC` or `NodeClaim`. */
  type: string;
  name: string;
  /** Its namespace, resource group or zone. */
  container?: string;
  item: Item;
  /** Set when it was judged. */
  resource?: ResourceReport;
}

/** These number in the thousands and own nothing that leaks, so they would only crowd out what was looked for. */
const UNLISTED_SOURCES = ['pods', 'events'];

const NODE_POOL = nodePools.type.kind;

/** The objects of one scan by name and id, and who owns whom. */
export class Directory {
  readonly listed: readonly Known[];
  private readonly byAddress: Map<string, Known>;
  private readonly byId: Map<string, Known[]>;
  private readonly byName: Map<string, Known[]>;
  private readonly byUid: Map<string, Known[]>;
  private readonly byOwnerName: Map<string, Known[]>;
  private ownedBy?: Map<string, Known[]>;

  constructor(
    readonly report: ScanReport,
    { facts, kinds }: Scan,
  ) {
    const resources = new Map(report.resources.map((resource) => [addressOf(resource), resource]));
    const nouns = new Map(report.kinds.map(({ name, singular }) => [name, singular]));
    const inner = kinds.flatMap(({ candidates }) =>
      candidates.within ? [[candidates, { reading: facts.read(candidates) }] as const] : [],
    );
    const read = [...facts.bySource, ...inner].flatMap(([source, { reading }]) =>
      seenItems(reading).flatMap((item): Known[] => {
        const address = { source: source.name, id: item.id, item };
        const resource = resources.get(addressOf(address));
        if (resource) {
          const { kind, name, namespace, group } = resource;
          return [{ ...address, type: nouns.get(kind) ?? kind, name, container: namespace ?? group, resource }];
        }
        const [type, metadata] = [kubeTypeOf(source)?.kind, metadataOf(item)];
        return type && metadata ? [{ ...address, type, name: metadata.name, container: metadata.namespace }] : [];
      }),
    );
    const all = facts.bySource.get(nodePools)?.reading.status === 'ok' ? read : [...read, ...unreadPools(read)];
    this.byAddress = new Map(all.map((known) => [addressOf(known), known]));
    this.listed = all.filter(({ source }) => !UNLISTED_SOURCES.includes(source));
    this.byId = groupBy(this.listed, ({ id }) => idKey(id));
    this.byName = groupBy(this.listed, ({ name }) => idKey(name));
    this.byUid = groupBy(this.listed, ({ item }) => metadataOf(item)?.uid);
    this.byOwnerName = groupBy(this.listed, ({ resource }) =>
      resource?.chain.filter(({ type }) => type === 'NodeClaim' || type === 'Node').map(({ name }) => idKey(name)),
    );
  }

  at(address: { source: string; id: string }): Known | undefined {
    return this.byAddress.get(addressOf(address));
  }

  withId(id: string): Known[] {
    return this.byId.get(idKey(id)) ?? [];
  }

  named(name: string): Known[] {
    return this.byName.get(idKey(name)) ?? [];
  }

  /** The resources that were made for the NodeClaim or Node of this name, whether or not that still exists. */
  madeFor(name: string): Known[] {
    return this.byOwnerName.get(idKey(name)) ?? [];
  }

  /** The object that a link of an ownership chain stands for. */
  linked({ object, type, name, state }: Link): Known | undefined {
    if (object) return this.at(object);
    return state === 'named' ? this.named(name).find((known) => known.type === type) : undefined;
  }

  /** Its ownership chain, from the top down. */
  chainOf(known: Known): Link[] {
    if (known.resource) return known.resource.chain;
    const chain: Link[] = [];
    const passed = new Set([known]);
    for (let owned: Known | undefined = known; owned;) {
      const reference: Metadata['ownerReferences'][number] | undefined = metadataOf(owned.item)?.ownerReferences[0];
      const owner: Known | undefined = this.byUid.get(reference?.uid ?? '')?.[0];
      if (!reference || (owner && passed.has(owner))) break;
      const object = owner && { source: owner.source, id: owner.id };
      chain.unshift({ type: reference.kind, name: reference.name, state: owner ? 'present' : 'named', object });
      if (owner) passed.add(owner);
      owned = owner;
    }
    return chain;
  }

  /** Those that exist, nearest first. */
  ownersOf(known: Known): Known[] {
    const whole = this.withId(known.resource?.partOf?.id ?? '');
    const owners = [
      ...whole,
      ...this.chainOf(known)
        .toReversed()
        .flatMap((link) => this.linked(link) ?? []),
    ];
    return [...new Set(owners)].filter((owner) => owner !== known);
  }

  /** Everything that it owns, or that goes with it. */
  dependentsOf(known: Known): Known[] {
    this.ownedBy ??= groupBy(this.listed, (each) => this.ownersOf(each).map(addressOf));
    const taken = known.resource?.takes.flatMap(({ id }) => this.withId(id)) ?? [];
    return [...new Set([...(this.ownedBy.get(addressOf(known)) ?? []), ...taken])];
  }
}

/** A scan lists no NodePools, but its objects name theirs, and opening one reads it afresh. */
function unreadPools(read: readonly Known[]): Known[] {
  const uids = new Map<string, string | undefined>();
  for (const { item, resource } of read) {
    const { labels = {}, ownerReferences = [] } = metadataOf(item) ?? {};
    const links = resource?.verdict === 'foreign' ? [] : (resource?.chain ?? []);
    const owner = ownerReferences.find(({ kind }) => kind === NODE_POOL);
    const name = owner?.name ?? labels[NODE_POOL_LABEL] ?? links.find(({ type }) => type === NODE_POOL)?.name;
    if (name) uids.set(name, uids.get(name) ?? owner?.uid);
  }
  for (const { source, name } of read) if (source === nodePools.name) uids.delete(name);
  return [...uids].map(([name, uid]) => {
    const item = nodePools.parse({ metadata: { name, uid } });
    return { source: nodePools.name, id: item.id, type: NODE_POOL, name, item };
  });
}

function addressOf({ source, id }: { source: string; id: string }): string {
  return `${source} ${idKey(id)}`;
}

function metadataOf(item: Item): Metadata | undefined {
  return (item as Partial<KubeObject>).metadata;
}
