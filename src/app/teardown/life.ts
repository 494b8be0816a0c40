// A cluster that nobody can reach looks just like one that was deleted, so the cloud is asked whether it lives.

import { UserError } from '../../common/errors.ts';
import { after } from '../../common/next-step.ts';
import type { Facts } from '../../engine/model/facts.ts';
import { gapOf, type Source } from '../../engine/model/source.ts';
import { putQuestions } from '../../engine/scan/questions.ts';
import { readInOrder } from '../../engine/scan/read.ts';
import type { CloudTeardown, SignOfLife } from '../../providers/teardown.ts';
import type { Connection } from '../connect/connection.ts';

const SIGNS_SHOWN = 3;
const IF_ALIVE = 'Check the name and the scope. If the cluster was rebuilt under this name, scan it as a live one.';

/** As a scan lists them: a re-check's lists may leave out the marks. */
export function readLists(
  sources: readonly Source[],
  connection: Pick<Connection, 'gateways' | 'target'>,
  signal?: AbortSignal,
): Promise<Facts> {
  return readInOrder(sources, connection, async (gateway, source) => ({
    reading: await gateway.list(source, { signal }),
  }));
}

/** Throws unless every sign of life was read, and none was found. */
export async function assertNoLife(
  cluster: string,
  { life }: CloudTeardown,
  connection: Connection,
  signal?: AbortSignal,
): Promise<void> {
  const listed = await readLists(life.sources, connection, signal);
  const questions = life.questions(cluster, listed);
  const facts = await putQuestions(listed, questions, connection.gateways, signal);
  signal?.throwIfAborted();

  const signs = life.signs(cluster, facts);
  if (signs.length > 0) throw stillAlive(cluster, signs);

  const undecided = `Cannot tell whether cluster ${cluster} is still alive, so it is not torn down.`;
  const readings = [
    ...life.sources.map((source) => ({ source, reading: facts.read(source) })),
    ...questions.map((question) => ({ ...question, reading: facts.answerTo(question) ?? facts.read(question.source) })),
  ];
  for (const { source, reading } of readings) {
    const gap = gapOf(reading);
    if (!gap) continue;
    const message = `${undecided} Could not read ${source.name}: ${gap.error}`;
    const details = { side: source.side, unreachable: gap.unreachable };
    throw new UserError(gap.signedOut ? 'signed-out' : 'refused', message, gap.fix, details);
  }
  const unseen = life.unseen?.(facts);
  if (unseen) throw new UserError('refused', `${undecided} ${unseen.error}`, unseen.fix);
}

function stillAlive(cluster: string, signs: readonly SignOfLife[]): UserError {
  const found = signs.slice(0, SIGNS_SHOWN).map((sign) => sign.found);
  // Advice for a sign that can outlast its cluster would be dangerous beside one that cannot.
  const fix = signs.every((sign) => sign.fix) ? signs[0]?.fix : undefined;
  const message = `Cluster ${cluster} looks alive, so it is not torn down. ${found.join(' ')}`;
  return new UserError('refused', message, after(IF_ALIVE, fix));
}
