import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Assistant } from '../../src/app/assistant/assistant.ts';
import { MAX_PROBLEMS } from '../../src/assistant/problem.ts';
import { lease, node } from '../../src/sandbox/index.ts';
import { json, list } from '../offline/support.ts';
import { isolatedEnv } from '../support/session.ts';

const text = json(list([node('alive'), ...Array.from({ length: 20_000 }, (_, index) => lease(`gone-${index}`))]));
const check = (signal?: AbortSignal) =>
  new Assistant({ env: isolatedEnv(), policyPlaces: () => ({ folders: [] }), targets: () => [] }).problems(
    { handle: {}, text, languageId: 'json' },
    signal,
  );

it('marks only so many objects of a dump in which everything is wrong, and says so', async () => {
  const problems = await check();
  expect(problems).toHaveLength(MAX_PROBLEMS);
  expect(problems.at(-1)?.message).toContain('the rest are not marked');
});

it('lets other work in while it reads, and stops when the document changes', async () => {
  const edited = new AbortController();
  const checking = check(edited.signal);
  await setImmediate();
  edited.abort();
  await expect(checking).rejects.toThrow(/abort/i);
});
