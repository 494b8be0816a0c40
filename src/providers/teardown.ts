import type { NextStep, Notice } from '../common/next-step.ts';
import type { Facts, Question } from '../engine/model/facts.ts';
import type { NetworkHolder } from '../engine/model/network.ts';
import type { Gap, Item, Source } from '../engine/model/source.ts';

/** What shows that a cluster still exists. */
export interface SignOfLife {
  found: string;
  /** For a sign that can outlast its cluster. */
  fix?: NextStep;
}

/** A resource without which others could not be told to be the cluster's. */
export interface Prover {
  id: string;
  proves: readonly string[];
}

/** What a teardown needs of a cloud besides its kinds. All of it is pure, and `cluster` is the retired cluster's id. */
export interface CloudTeardown {
  life: {
    /** None may come from an index. A teardown is refused unless they, and the questions' answers, are read whole. */
    sources: readonly Source[];
    questions(cluster: string, facts: Facts): Question[];
    signs(cluster: string, facts: Facts): SignOfLife[];
    /** Where a sign could lie that even whole lists did not reach. That refuses it too. */
    unseen?(facts: Facts): Gap | undefined;
  };
  network: {
    noun: string;
    sources: readonly Source[];
    neverExamined: readonly string[];
    /** The networks in which the facts show something of the cluster's. */
    of(cluster: string, facts: Facts): string[];
    /** The network of one object, such as a deleted one from the journal. */
    ofItem(item: Item): string | undefined;
    holders(networks: readonly string[], cluster: string, facts: Facts): NetworkHolder[];
  };
  /** Where two prove each other, the earlier goes last. */
  provers?(cluster: string, facts: Facts): Prover[];
  /** What to know before confirming. */
  cautions?(cluster: string, facts: Facts): Notice[];
  /** Why the cluster's name is not enough to confirm this one, although its verdict is `review`. */
  doubtAbout?(item: Item, cluster: string, facts: Facts): string | undefined;
}
