// What keeps a part from being deleted yet: what refers to it, and what must go before it.
import { withCommand, type NextStep } from '../../../common/next-step.ts';
import { capitalised } from '../../../common/text.ts';
import { clear, heldBy, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import type { Chain } from './chains.ts';
import type { Graph, User } from './graph.ts';
import { infoOf, PART_TYPES, rankOf } from './part-types.ts';
import { deleteCommand, titleOf, type MarkedPart, type Part } from './part.ts';
import { isDetachable, isOfDefaultBackend } from './wanted.ts';

/** How another part stands, its holds aside. `apart`: it is left to be judged by itself. */
export type Standing = 'kept' | 'apart' | 'going';

export interface Surroundings {
  graph: Graph;
  chain: Chain;
  standingOf: (part: Part) => Standing;
}

/** One check for each thing that refers to it. */
export function checkUsers(part: MarkedPart, { graph, standingOf }: Surroundings): Check[] {
  const source = infoOf(part.type).source.name;
  const answerFor = (user: User): Answer => {
    const title = user.part || user.title !== user.id ? capitalised(user.title) : user.id;
    // A pool can be another's backup, which the controller never arranges.
    const isGoing = user.part
      ? rankOf(user.part.type) < rankOf(part.type) && standingOf(user.part) !== 'kept'
      : isJustDeleted(user, part);
    return isGoing ? heldBy(user.id, `${title} still uses it.`) : objection('in-use', `${title} uses it.`);
  };
  const answers = graph.usersOf(part).map(answerFor);
  if (answers.length === 0 && part.item.status === 'IN_USE')
    answers.push(objection('in-use', 'Compute Engine says that it is in use.'));
  if (part.item.status === 'RESERVING')
    answers.push(objection('in-flight', 'It is being reserved: look again in a moment.'));
  if (answers.length === 0 && part.type !== 'firewall') answers.push(clear('Nothing refers to it.'));
  return answers.map((answer) => ({ check: 'Used by', source, ...answer }));
}

/** It waits for the step before it, so that a failure stops the rest and leaves the proof in place. */
export function checkOrder(
  part: MarkedPart,
  { graph, chain, standingOf }: Surroundings,
  holders: ReadonlySet<string | undefined>,
): Check[] {
  const stepOf = (each: Part): number => (each.id === chain.head.id && each.type === 'rule' ? -1 : rankOf(each.type));
  const earlier = chain.parts.filter((each) => stepOf(each) < stepOf(part) && !isOfDefaultBackend(each, graph));
  const checkOf = (other: Part, answer: Answer): Check => ({
    check: 'Order',
    source: infoOf(other.type).source.name,
    ...answer,
  });

  const served = part.type === 'firewall' && earlier.find((each) => !isDetachable(each) && standingOf(each) === 'kept');
  if (served) return [checkOf(served, objection('in-use', `It serves ${titleOf(served)}, which is in use.`))];
  const going = earlier.filter((each) => standingOf(each) === 'going');
  const step = Math.max(...going.map(stepOf));
  return going
    .filter((each) => stepOf(each) === step && !holders.has(each.id))
    .map((each) => checkOf(each, heldBy(each.id, `It waits for ${titleOf(each)}.`)));
}

/** What is no part of any controller's load balancer, and holds the front of this one. */
export function outsideHolds({
  graph,
  chain,
}: Pick<Surroundings, 'graph' | 'chain'>): { check: Check; release: NextStep }[] {
  const hold = (
    source: string,
    holder: string,
    part: Part,
    release: NextStep,
  ): { check: Check; release: NextStep } => ({
    check: { check: 'Held by', source, ...objection('blocked', `${capitalised(holder)} still uses ${titleOf(part)}.`) },
    release,
  });
  return chain.parts.flatMap((part) => {
    if (part.type === 'rule') {
      return graph
        .holdersOfRule(part)
        .map(({ title, source, item }) =>
          hold(
            source.name,
            title,
            part,
            withCommand(`Delete ${title}, if nobody needs it.`, deleteCommand(source, item)),
          ),
        );
    }
    const strangers =
      part.type === 'proxy' || part.type === 'url-map' ? graph.usersOf(part).filter((user) => !user.part?.mark) : [];
    return strangers.map(({ title }) =>
      hold(infoOf(part.type).source.name, title, part, `Point ${title} elsewhere, or delete it.`),
    );
  });
}

/** A part's own list of its users can lag behind the list that they were in. */
function isJustDeleted({ id }: User, { item }: Part): boolean {
  return (
    id.startsWith(`projects/${item.address.project}/`) &&
    PART_TYPES.some((type) => infoOf(type).source.recognises({ selfLink: id }))
  );
}
