// What an answer about something stuck rests on, and what it had to do without.

import { UserError } from '../../common/errors.ts';
import { joined } from '../../common/text.ts';
import { STUCK_DELETIONS } from '../../engine/model/finding.ts';
import { gapOf, onlyGap, type Source } from '../../engine/model/source.ts';
import type { Coverage, Unexamined } from '../../engine/scan/coverage.ts';
import type { RecordingReport, Subject } from '../../lifecycle/diagnosis.ts';
import { sourcesFor, type Query } from '../../lifecycle/holders/names.ts';
import { WATCHED_SOURCES } from '../../lifecycle/holders/candidates.ts';
import type { Connection } from '../connect/connection.ts';
import type { Followed } from './stuck.ts';

export function subjectOf(query: Query, followed: Followed, more: readonly Source[]): Subject {
  const sources = [...new Set([...followed.consulted, ...more])];
  const unchecked = gapsIn(followed, sources);
  return {
    name: query.name,
    objects: followed.named,
    checked: sources.map(({ name }) => name).filter((name) => !unchecked.some(({ source }) => source === name)),
    unchecked,
  };
}

/** A list that an older role or older files lack leaves a diagnosis complete, unless a chain that was asked for needed it. */
export function withStuck(
  coverage: Coverage,
  followed: Followed,
  { live, target }: Connection,
  query: Query | undefined,
): Coverage {
  if (target.retiredCluster !== undefined) return coverage;
  const sources = query ? [...followed.consulted] : WATCHED_SOURCES;
  const gaps = gapsIn(followed, sources);
  const [first] = gaps;
  if (!first) return { ...coverage, examined: [...coverage.examined, STUCK_DELETIONS] };
  const hasFailed = live !== undefined && sources.some((source) => followed.facts.read(source).status === 'failed');
  const isGap = hasFailed || followed.isBlind;
  // A subject lists its own gaps.
  if (query && !isGap) return coverage;
  const names = joined(gaps.map(({ source }) => source));
  const entry: Unexamined = {
    type: isGap ? 'unreadable' : 'left-out',
    what: query
      ? `what holds ${query.name}`
      : `stuck ${names}${followed.findings.length > 0 ? ', beyond those shown' : ''}`,
    why: query ? `Could not read ${names}.` : first.error,
    fix: first.fix,
    kinds: query ? undefined : [STUCK_DELETIONS],
  };
  return { ...coverage, notExamined: [...coverage.notExamined, entry] };
}

export function notFound(
  query: Query,
  followed: Followed,
  { live }: Connection,
  recording?: RecordingReport,
): UserError {
  const sources = sourcesFor(query);
  const unread = gapsIn(followed, sources).map(({ source }) => source);
  const kinds = sources
    .map(({ type }) => type.kind)
    .join(', ')
    .replace(/, (\w+)$/, ' or $1');
  const where = query.namespace === undefined ? '' : ` in namespace ${query.namespace}`;
  const caveat = unread.length > 0 ? ` It may be among what could not be read: ${unread.join(', ')}.` : '';
  // An older role lacks Gateways and the claims of volumes, and a typo must exit as it did.
  const isUnavailable =
    live !== undefined &&
    unread.some((name) => sources.length === 1 || !['gateways', 'persistentvolumeclaims'].includes(name));
  const problem = recording?.problems[0];
  return new UserError(
    isUnavailable || problem?.isGap ? 'unavailable' : 'input',
    `Found no ${kinds} named ${query.name}${where}.${caveat}${problem ? ` It may be in the recording. ${problem.error}` : ''}`,
    'Check the name and the context. For a claim that is gone, give the logs that mention it.',
  );
}

function gapsIn({ facts }: Followed, sources: readonly Source[]): Subject['unchecked'] {
  return sources.flatMap((source) => {
    const gap = gapOf(facts.read(source));
    return gap ? [{ source: source.name, ...onlyGap(gap) }] : [];
  });
}
