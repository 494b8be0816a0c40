import { basename, resolve } from 'node:path';
import { explainError, UserError } from '../../common/errors.ts';
import { idKey } from '../../common/ids.ts';
import { isJson, type Json } from '../../common/json.ts';
import { counted, listed } from '../../common/text.ts';
import { sourcesOf } from '../../engine/model/kind.ts';
import { seenItems, type Item, type Reading, type Source } from '../../engine/model/source.ts';
import type { CloudScope } from '../../engine/model/target.ts';
import type { DumpFile, DumpFiles } from '../../files/dumps/read-files.ts';
import { inSlices } from '../../files/dumps/slices.ts';
import { inventoryOfDumps, type Inventory } from '../../inventory/inventory.ts';
import { BACKGROUND_SOURCES } from '../../lifecycle/holders/sources.ts';
import type { ConnectOptions } from '../../common/connect-options.ts';
import { UNKNOWN_ACCOUNT } from '../../providers/aws/scope.ts';
import type { Cloud, SavedLists, ScopeHints } from '../../providers/cloud.ts';
import { providerIdsSeen } from '../../providers/kubernetes/lookups.ts';
import { kubeSystem } from '../../providers/kubernetes/sources.ts';
import { CLOUDS, kindsWith } from '../catalog.ts';
import type { Capture } from './capture.ts';
import { clockOfDumps } from './clock.ts';
import { passedOver } from './coverage.ts';
import { allSources } from './sources.ts';

const MOST_LEFT_OUT_SHOWN = 3;
const FILTERS =
  'A file cannot show that its list was filtered by a selector or a query. Scan live before deleting anything.';
const WHAT_IS_READ =
  'Give a Flotsam snapshot, the output of kubectl get -o yaml, or a JSON list from az, gcloud or aws.';

/** The files were read, and no rule is about their objects. */
export class OnlyOtherTypes extends UserError {}

/** What the output of kubectl, az, gcloud and aws shows of a target. */
export async function captureOfDumps(read: DumpFiles, options: ConnectOptions, signal?: AbortSignal): Promise<Capture> {
  const { files } = read;
  const inventory = await inSlices(inventoryOfDumps(files, allSources()), signal);
  // With nothing in it, a target would look like a cluster that is clean.
  if (
    inventory.sources.every((source) => BACKGROUND_SOURCES.includes(source) || inventory.entries(source).length === 0)
  )
    throw nothingUsable(read, inventory, options);

  const facts = inventory.facts();
  const hints = { options, providerIds: providerIdsSeen(facts) };
  const cloud = chooseCloud(inventory, hints);
  const scope = cloud?.scopeOfFiles(hints, (source) => inventory.read(source));
  if (cloud && scope) doubtListsFromElsewhere(inventory, cloud, scope);
  const lists = savedLists(inventory, files);
  const ofClouds = CLOUDS.flatMap((each) => each.reviseFiles?.(lists, each === cloud ? scope : undefined) ?? []);

  const clock = clockOfDumps(files, facts);
  const name = listed((options.from ?? []).map((path) => basename(resolve(path))));
  return {
    inventory,
    cloud,
    ...clock,
    kinds: kindsWith(cloud),
    unexamined: passedOver(files, inventory, cloud),
    target: { cluster: { name, server: '', uid: clusterUid(files) }, cloud: scope },
    notices: [
      ...clock.notices,
      FILTERS,
      ...ofClouds,
      ...files.flatMap(({ path, toolErrors: [error] }) => (error ? [`${path} also holds an error: ${error}`] : [])),
      ...describeLeftOut(read),
    ],
  };
}

function savedLists(inventory: Inventory, files: readonly DumpFile[]): SavedLists {
  return {
    read: (source) => inventory.read(source),
    doubt: (source, error) => inventory.doubt(source, error),
    assumeWhole: (source) => inventory.assumeWhole(source),
    amend: (source, fieldsFor) => inventory.amend(source, fieldsFor),
    hasList: (key) => files.some(({ listings }) => listings.some((each) => each.key === key && !each.hasMore)),
    objects: objectsIn(files),
  };
}

function objectsIn(files: readonly DumpFile[]): Json[] {
  return files.flatMap(({ listings }) => listings.flatMap(({ objects }) => objects.map(({ value }) => value)));
}

function describeLeftOut({ leftOut }: DumpFiles): string[] {
  const rest = leftOut.length - MOST_LEFT_OUT_SHOWN;
  const shown = leftOut.slice(0, MOST_LEFT_OUT_SHOWN).map((error) => `Left out: ${explainError(error)}`);
  return rest > 0 ? [...shown, `Left out: ${counted(rest, 'more file')}.`] : shown;
}

function nothingUsable({ files, leftOut }: DumpFiles, inventory: Inventory, { from = [] }: ConnectOptions): UserError {
  if (files.length === 0 && leftOut[0]) return leftOut[0];
  const [rejected] = inventory.rejected;
  if (rejected) return new UserError('input', rejected.error, 'Export it again, with every field as it was.');
  const holdsNothing = `${listed(from)} holds nothing that Flotsam reads`;
  const values = objectsIn(files);
  const headless = values.find(({ apiVersion, kind, metadata }) => !apiVersion && kind && isJson(metadata));
  if (headless) {
    const message = `${listed(from)} has a ${String(headless.kind)} without its apiVersion.`;
    return new UserError('input', message, 'Copy it again, from its first line.');
  }
  const kinds = new Set(values.map(({ kind, type }) => kind ?? type));
  const names = [...kinds].filter((kind) => typeof kind === 'string');
  if (names.length > 0) return new OnlyOtherTypes('input', `${holdsNothing}, only ${listed(names)}.`, WHAT_IS_READ);
  const isEmptyList = files.some(({ listings }) => listings.length > 0) && kinds.size === 0;
  return new UserError('input', `${holdsNothing}${isEmptyList ? ', only an empty list' : ''}.`, WHAT_IS_READ);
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
