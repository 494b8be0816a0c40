import { MINUTE, SECOND } from '../../common/time.ts';
import { WATCH_TIMING } from '../../providers/kubernetes/client/watch-timing.ts';

/** How often a watch does each thing. docs/watch.md gives the same to users. */
export const PACE = {
  cluster: WATCH_TIMING,
  /** Changes that belong together arrive on different streams. */
  gatherMs: 100,
  /** The least time between two rounds of judging. */
  restMs: 500,
  /** Graces run out and heartbeats stop without any event. */
  tickMs: 30 * SECOND,
  /** One stream can be this far ahead of another, so what cluster objects alone suggest must last this long. */
  streamLagMs: SECOND,
  /** A controller takes about this long to delete the parts of something whose owner has gone. */
  cleanUpMs: 30 * SECOND,
  /** How long a watch that is stopped waits for its streams to show that they were alive to the end. */
  partingMs: 2 * SECOND,

  pollMs: 2 * MINUTE,
  /** After an owner has gone, and after a list has failed. */
  earlyPollMs: 15 * SECOND,
  /** Early lists take at most one part in this many of the time, however large the cloud. */
  earlyPollParts: 20,
  /** Between direct reads, and between looks for the instance of a claim that went without one. */
  directReadMs: 1500,
  /** A look that takes longer may have missed an instance that came and went. A direct list of claims gets as long. */
  lookMs: 10 * SECOND,
  /** How long a direct read, or an answer to a rule's question, is taken for current. */
  answerMs: MINUTE,
  /** Resource Graph's lag stays below this. A list that is older is a gap. */
  staleMs: 5 * MINUTE,
};

export type Pace = typeof PACE;

/** The demo has no quota to spare, and a forecast needs five lists within its two minutes on a slow machine too. */
export const DEMO_PACE: Pace = { ...PACE, earlyPollParts: 2 };
