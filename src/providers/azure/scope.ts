import { groupBy } from '../../common/collections.ts';
import { ChoiceNeeded, UserError } from '../../common/errors.ts';
import { idKey } from '../../common/ids.ts';
import { withOptions } from '../../common/next-step.ts';
import { listed } from '../../common/text.ts';
import type { CloudScope } from '../../engine/model/target.ts';
import type { ScopeHints } from '../cloud.ts';
import { groupId, idOfProvider, parseArmId, sameName } from './id.ts';

export interface AzureScope extends CloudScope {
  group: string;
  environment: string;
}

interface Place {
  subscription: string;
  group: string;
}

/** The distinct resource groups that these ids lie in, the fullest first. */
export function placesOf(ids: readonly string[]): Place[] {
  const parsed = ids.flatMap((id) => parseArmId(id) ?? []);
  return [...groupBy(parsed, ({ subscription, group }) => idKey(groupId(subscription, group))).values()]
    .sort((left, right) => right.length - left.length)
    .map(([{ subscription, group }]) => ({ subscription, group }));
}

export function placesOfNodes(providerIds: readonly string[]): Place[] {
  return placesOf(providerIds.flatMap((providerId) => idOfProvider(providerId) ?? []));
}

/** Completes what the user chose with the best of `places`. Nothing if they leave a part open. */
export function likeliestPlace({ options }: ScopeHints, places: readonly Place[]): Place | undefined {
  const best = places.find((place) => fits(place, options));
  const subscription = options.subscription ?? best?.subscription ?? places[0]?.subscription;
  const group = options.resourceGroup ?? best?.group;
  return subscription && group ? { subscription, group } : undefined;
}

/** Where to look: what the user chose, completed from the cluster's providerIDs. It never guesses between two. */
export function choosePlace(hints: ScopeHints): Place {
  const { subscription, resourceGroup } = hints.options;
  const places = placesOfNodes(hints.providerIds);
  const fitting = places.filter((place) => fits(place, hints.options));
  if (!subscription) assertSingle('subscription', fitting.length > 0 ? fitting : places);
  if (!resourceGroup) assertSingle('group', fitting);

  const place = likeliestPlace(hints, places);
  if (!place) {
    throw new UserError(
      'input',
      `No Node or NodeClaim of the cluster shows a resource group${subscription ? ` in subscription ${subscription}` : ''}.`,
      withOptions('Name both the subscription and the node resource group.', 'subscription', 'resourceGroup'),
    );
  }
  if (!/^[\w-]+$/.test(place.subscription)) {
    const fix = 'Give the id, not the name. To see it, run: az account show --query id';
    throw new UserError('input', `${place.subscription} is not a subscription id.`, fix);
  }
  if (!/^[\p{L}\p{N}_().-]+(?<!\.)$/u.test(place.group)) {
    throw new UserError('input', `${place.group} is not the name of a resource group.`, 'Give its name, not its id.');
  }
  return place;
}

function fits(place: Place, { subscription, resourceGroup }: ScopeHints['options']): boolean {
  return (
    sameName(place.subscription, subscription ?? place.subscription) &&
    sameName(place.group, resourceGroup ?? place.group)
  );
}

const CHOICES = {
  subscription: { plural: 'subscriptions', option: 'subscription' },
  group: { plural: 'resource groups', option: 'resourceGroup' },
};

function assertSingle(part: keyof Place, places: readonly Place[]): void {
  const names = [...new Set(places.map((place) => idKey(place[part])))];
  if (names.length <= 1) return;
  const { plural, option } = CHOICES[part];
  const message = `The cluster's Nodes run in several ${plural}: ${listed(names, 10)}.`;
  throw new ChoiceNeeded(message, withOptions('Choose one.', option), option, names);
}
