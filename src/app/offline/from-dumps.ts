import { basename, resolve } from 'node:path';
import { heartbeatTime } from '../../inventory/capture-time.ts';
import { inventoryOfDumps, type Inventory } from '../../inventory/inventory.ts';
import { UNKNOWN_ACCOUNT } from '../../providers/aws/scope.ts';
import { nics, publicIps, resourceGroups } from '../../providers/azure/sources.ts';
import type { Cloud, ScopeHints } from '../../providers/cloud.ts';
import { explainError, UserError } from '../../common/errors.ts';
import { isJson } from '../../common/json.ts';
import { sourcesOf } from '../../engine/model/kind.ts';
import { idKey } from '../../engine/model/resource.ts';
import { seenItems, type Item, type Reading, type Source } from '../../engine/model/source.ts';
import type { CloudScope } from '../../engine/model/target.ts';
import { counted, listed, shellWord } from '../../common/text.ts';
import { isoTime } from '../../common/time.ts';
import type { DumpFile, DumpFiles } from '../../files/dumps/read-files.ts';
import { inSlices } from '../../files/dumps/slices.ts';
import { providerIdsSeen } from '../../providers/kubernetes/lookups.ts';
import { kubeSystem } from '../../providers/kubernetes/sources.ts';
import { CLOUDS, kindsWith } from '../catalog.ts';
import type { ConnectOptions } from '../connect/connection.ts';
import { passedOver } from './coverage.ts';
import type { Capture } from './capture.ts';
import { allSources } from './sources.ts';

const MOST_LEFT_OUT_SHOWN = 3;
const FILTERS =
  'A file cannot show that its list was filtered by a selector or a query. Scan live before deleting anything.';

/** What the output of kubectl, az, gcloud and aws shows of a target. */
export async function captureOfDumps(read: DumpFiles, options: ConnectOptions, signal?: AbortSignal): Promise<Capture> {
  const { files } = read;
  const inventory = await inSlices(inventoryOfDumps(files, allSources()), signal);
  if (inventory.sources.every((source) => inventory.read(source).status === 'failed'))
    throw nothingUsable(read, options);

  const facts = inventory.facts();
  const hints = { options, providerIds: providerIdsSeen(facts) };
  const cloud = chooseCloud(inventory, hints);
  const scope = cloud?.scopeOfFiles(hints, (source) => inventory.read(source));
  if (cloud && scope) doubtListsFromElsewhere(inventory, cloud, scope);
  // Its tags can only add proof of ownership.
  inventory.assumeWhole(resourceGroups);

  const heartbeat = heartbeatTime(facts);
  const capturedAt = heartbeat ?? files.reduce((time, file) => Math.min(time, file.modifiedAt), Date.now());
  const name = listed((options.from ?? []).map((path) => basename(resolve(path))));
  return {
    inventory,
    cloud,
    capturedAt,
    kinds: kindsWith(cloud),
    unexamined: passedOver(files, inventory, cloud),
    target: { cluster: { name, server: '', uid: clusterUid(files) }, cloud: scope },
    notices: [
      heartbeat === undefined
        ? `The files do not say when they were captured, so ages count to when the oldest was saved, ${isoTime(capturedAt)}. A copy is newer than its data, which makes everything look older.`
        : `Ages count to ${isoTime(capturedAt)}, the last kubelet heartbeat in the files.`,
      FILTERS,
      ...addAzureCreationTimes(inventory, files, scope),
      ...files.flatMap(({ path, toolError }) => (toolError ? [`${path} also holds an error: ${toolError}`] : [])),
      ...describeLeftOut(read),
    ],
  };
}

function describeLeftOut({ leftOut }: DumpFiles): string[] {
  const rest = leftOut.length - MOST_LEFT_OUT_SHOWN;
  const shown = leftOut.slice(0, MOST_LEFT_OUT_SHOWN).map((error) => `Left out: ${explainError(error)}`);
  return rest > 0 ? [...shown, `Left out: ${counted(rest, 'more file')}.`] : shown;
}

function nothingUsable({ files, leftOut }: DumpFiles, { from = [] }: ConnectOptions): UserError {
  if (files.length === 0 && leftOut[0]) return leftOut[0];
  const listings = files.flatMap((file) => file.listings);
  const kinds = new Set(listings.flatMap(({ objects }) => objects.map(({ value }) => value.kind ?? value.type)));
  const names = [...kinds].filter((kind) => typeof kind === 'string');
  const isEmptyList = listings.length > 0 && kinds.size === 0;
  const seen = isEmptyList
    ? ': an empty list does not say what it is a list of'
    : names.length > 0
      ? `, only ${listed(names)}`
      : '';
  return new UserError(
    'input',
    `${listed(from)} holds nothing that Flotsam reads${seen}.`,
    'Give a flotsam snapshot, the output of kubectl get -o yaml, or a JSON list from az, gcloud or aws.',
  );
}

function ownSources(cloud: Cloud): Source[] {
  return sourcesOf(cloud.kinds).filter((source) => source.side === cloud.side);
}

/** The cloud that the cluster or the user names. Its lists are then missed even if no file has them. */
function chooseCloud(inventory: Inventory, hints: ScopeHints): Cloud | undefined {
  const chosen = CLOUDS.find((cloud) => cloud.recognises({ ...hints, providerIds: [] }));
  const named = CLOUDS.filter((cloud) => cloud.recognises(hints));
  const inFiles = CLOUDS.filter((cloud) => cloud.kinds.some((kind) => inventory.entries(kind.candidates).length > 0));
  const witnessed = CLOUDS.filter((cloud) => ownSources(cloud).some((source) => inventory.entries(source).length > 0));
  return chosen ?? inFiles.find((cloud) => named.includes(cloud)) ?? inFiles[0] ?? named[0] ?? witnessed[0];
}

/** A list of another group's VMs says nothing about this group's. */
function doubtListsFromElsewhere(inventory: Inventory, cloud: Cloud, scope: CloudScope): void {
  const agrees = (part: string | undefined, chosen: string | undefined): boolean =>
    !part || !chosen || [part, chosen].includes(UNKNOWN_ACCOUNT) || idKey(part) === idKey(chosen);
  for (const source of ownSources(cloud)) {
    const isInScope = (item: Item): boolean => {
      const only = <T extends Item>(asked: Source<T>): Reading<T> => ({
        status: 'ok',
        items: asked === source ? [item as T] : [],
      });
      const own = cloud.scopeOfFiles({ options: {}, providerIds: [] }, only);
      return agrees(own?.account, scope.account) && agrees(own?.group, scope.group);
    };
    const items = seenItems(inventory.read(source));
    if (items.length > 0 && !items.some(isInScope)) {
      inventory.doubt(source, `None of those in the files is in ${scope.group ?? scope.account}.`);
    }
  }
}

/** Azure dates a NIC or an address only in `az resource list`. Returns a notice if some stay undated. */
function addAzureCreationTimes(inventory: Inventory, files: readonly DumpFile[], scope?: CloudScope): string[] {
  const times = new Map<string, { created: string; changed?: string }>();
  for (const { value } of files.flatMap((file) => file.listings).flatMap((listing) => listing.objects)) {
    const { id, createdTime: created, changedTime } = value;
    const changed = typeof changedTime === 'string' ? changedTime : undefined;
    if (typeof id === 'string' && typeof created === 'string') times.set(idKey(id), { created, changed });
  }
  const resources = [...seenItems(inventory.read(nics)), ...seenItems(inventory.read(publicIps))];
  for (const resource of resources) {
    const listed = times.get(idKey(resource.id));
    resource.createdTime ??= listed?.created;
    resource.changedTime ??= listed?.changed;
  }
  if (resources.every((resource) => resource.createdTime)) return [];
  const command = `az resource list -g ${shellWord(scope?.group ?? 'GROUP')} -o json > created.json`;
  return [
    `The files do not say when some NICs or addresses were created, so those stay in-flight. Give --grace 0, or add the times with: ${command}`,
  ];
}

function clusterUid(files: readonly DumpFile[]): string | undefined {
  const found = new Map<string, string>();
  for (const { path, listings } of files) {
    for (const { value } of listings.flatMap((listing) => listing.objects)) {
      const uid = kubeSystem.recognises(value) && isJson(value.metadata) && value.metadata.uid;
      if (typeof uid === 'string') found.set(uid, path);
    }
  }
  if (found.size <= 1) return [...found.keys()][0];
  const message = `The files are from different clusters: kube-system has another UID in each of ${listed([...found.values()])}.`;
  throw new UserError('input', message, 'Give the files of one cluster.');
}
