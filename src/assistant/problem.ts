import type { Finding, Severity } from '../engine/model/finding.ts';
import type { Verdict } from '../engine/model/verdict.ts';
import { editorWriter, type Aim } from '../report/next-steps.ts';

/** Offsets into a document's text, in UTF-16 code units. */
export interface Span {
  start: number;
  end: number;
}

export interface Fix {
  title: string;
  span: Span;
  text: string;
  /** False when the user should look at the value that it writes. */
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

export function problemOfFinding(
  { code, severity, confidence, summary, remedy }: Finding,
  span: Span,
  aim?: Aim,
): DocumentProblem {
  const message = `${summary}${confidence === 'proven' ? '' : ` (${confidence})`}\n${editorWriter(aim)(remedy)}`;
  return { span, code, severity, message, docs: { page: 'findings.md', heading: code } };
}

interface Judged {
  verdict: Verdict;
  reason: string;
}

export function problemOfVerdict({ verdict, reason }: Judged, span: Span): DocumentProblem {
  const severity = verdict === 'orphan' ? 'warning' : 'info';
  return { span, code: verdict, severity, message: reason, docs: { page: 'assistant.md', heading: 'verdicts' } };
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
