import { capitalised } from '../common/text.ts';
import type { Finding, Severity } from '../engine/model/finding.ts';
import type { Verdict } from '../engine/model/verdict.ts';
import { editorWriter, isOffline, type Aim } from '../report/next-steps.ts';

/** Offsets into a document's text, in UTF-16 code units. */
export interface Span {
  start: number;
  end: number;
}

export interface Edit {
  span: Span;
  text: string;
}

export interface Fix {
  title: string;
  /** In order, and none overlaps another. */
  edits: Edit[];
  /** It changes only how something is spelt, so an editor may apply it unseen. */
  isCertain: boolean;
}

/** Something to underline. */
export interface DocumentProblem {
  span: Span;
  /** A finding's code, or a verdict. */
  code: string;
  severity: Severity;
  message: string;
  /** Its entry in the manual: a file under docs/, and a heading. */
  docs: { page: 'findings.md' | 'assistant.md'; heading: string };
  related?: { span: Span; message: string }[];
  fixes?: Fix[];
}

/** More than anyone reads. It bounds the work for a dump in which everything is wrong. */
export const MAX_PROBLEMS = 500;

/** A file does not say which context it is from. */
const AT_A_FILE: Aim = { from: ['this file'] };
const MAX_MARK_LENGTH = 120;

const VERDICT_WORDS: Partial<Record<Verdict, { is: string; next: string }>> = {
  orphan: { is: 'is an orphan', next: 'Delete it, or protect it to keep it.' },
  review: { is: 'needs review', next: 'Check that nobody needs it, then delete or protect it.' },
  blocked: { is: 'is blocked', next: 'Release what holds it, and scan again.' },
};

/** One whose code is a heading of the assistant's own page. */
export function ownProblem(code: string, severity: Severity, span: Span, message: string): DocumentProblem {
  return { code, severity, span, message, docs: { page: 'assistant.md', heading: code } };
}

export function problemOfFinding(
  { code, severity, confidence, object, summary, cause, remedy }: Finding,
  span: Span,
  aim = AT_A_FILE,
): DocumentProblem {
  const subject = summary.includes(object.name) ? '' : `${object.kind} ${object.name}: `;
  const isOurs = typeof remedy === 'object' && ['repair', 'delete', 'sweep'].includes(remedy.action.type);
  const where = isOurs && isOffline(aim) ? ' Connect to the cluster and diagnose it, and Flotsam offers this.' : '';
  const doubt = confidence === 'proven' ? '' : ` (${confidence})`;
  const message = `${subject}${summary}${doubt}\n${cause}\n${editorWriter(aim)(remedy)}${where}`;
  return { span, code, severity, message, docs: { page: 'findings.md', heading: code } };
}

interface Judged {
  /** Such as `NIC`. */
  type: string;
  name: string;
  verdict: Verdict;
  reason: string;
}

export function problemOfVerdict(
  { type, name, verdict, reason }: Judged,
  span: Span,
  aim = AT_A_FILE,
): DocumentProblem {
  const { is = `is ${verdict}`, next = '' } = VERDICT_WORDS[verdict] ?? {};
  const first = isOffline(aim) ? 'Scan the cluster itself to be sure. ' : '';
  const message = `${capitalised(type)} ${name} ${is}.\n${reason}\n${first}${next}`;
  return ownProblem(verdict, verdict === 'orphan' ? 'warning' : 'info', span, message);
}

/** Where there are too many, the last one says so. */
export function capped(problems: readonly DocumentProblem[]): DocumentProblem[] {
  const shown = problems.slice(0, MAX_PROBLEMS - 1);
  const [first, ...others] = problems.slice(shown.length);
  if (!first || others.length === 0) return [...problems];
  const message = `This file has more than ${MAX_PROBLEMS} problems, and the rest are not marked.\nOpen it as a snapshot, or diagnose it as a log, to see them all.`;
  return [...shown, ownProblem('dump-incomplete', 'warning', first.span, message)];
}

export function edited(text: string, edits: readonly Edit[]): string {
  return edits.reduceRight(
    (result, edit) => result.slice(0, edit.span.start) + edit.text + result.slice(edit.span.end),
    text,
  );
}

/** What is written at an offset, or last before it: its line, or a stretch of a long one. */
export function spanNear(text: string, offset: number): Span {
  const at = Math.max(text.slice(0, offset + 1).trimEnd().length - 1, text.search(/\S/), 0);
  const line = lineSpan(text, at);
  return { start: Math.max(line.start, at - MAX_MARK_LENGTH), end: Math.min(line.end, at + MAX_MARK_LENGTH) };
}

/** The line that an offset is in, without the white space around it. */
export function lineSpan(text: string, offset: number): Span {
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  const end = text.indexOf('\n', offset);
  return trimmed(text, { start, end: end < 0 ? text.length : end });
}

export function trimmed(text: string, { start, end }: Span): Span {
  const content = text.slice(start, end);
  const from = start + content.length - content.trimStart().length;
  return { start: from, end: from + content.trim().length };
}
