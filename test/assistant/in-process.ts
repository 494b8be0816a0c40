import { Assistant, type OpenDocument } from '../../src/app/assistant/assistant.ts';
import { isolatedEnv } from '../support/session.ts';

/** The marks of a document, each with the text under it. `folders` are the workspace's. */
export async function marksOf(text: string, document: Partial<OpenDocument> = {}, folders: string[] = []) {
  const assistant = new Assistant({ env: isolatedEnv(), policyPlaces: () => ({ folders }), targets: () => [] });
  const problems = await assistant.problems({ handle: {}, text, languageId: 'yaml', ...document });
  return problems.map((problem) => ({ ...problem, on: text.slice(problem.span.start, problem.span.end) }));
}

export async function squigglesOf(...args: Parameters<typeof marksOf>) {
  return (await marksOf(...args)).map(({ code, on }) => [code, on]);
}
