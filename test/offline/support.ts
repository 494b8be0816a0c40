import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import yaml from 'js-yaml';
import type { ConnectOptions } from '../../src/common/connect-options.ts';
import { explainError, UserError } from '../../src/common/errors.ts';
import type { ScanReport } from '../../src/engine/scan/report.ts';
import { openSession, scratchFolder } from '../support/session.ts';

export type Files = Record<string, string | Buffer>;

export const list = (items: unknown[], metadata = {}) => ({ apiVersion: 'v1', items, kind: 'List', metadata });
export const json = (value: unknown) => `${JSON.stringify(value, null, 4)}\n`;
/** In kubectl's layout. */
export const kubeYaml = (value: unknown) =>
  yaml.dump(JSON.parse(JSON.stringify(value)), { sortKeys: true, noArrayIndent: true, noRefs: true });

export const ASKED = 'kubectl get nodes,leases -A';

/** What happens to a dump on its way to a file or an editor, and must change nothing. */
export const PASTINGS: Record<string, (text: string) => string> = {
  'as it is': (text) => text,
  'with a BOM': (text) => `\uFEFF${text}`,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with CR alone': (text) => text.replaceAll('\n', '\r'),
  'without a last newline': (text) => text.trimEnd(),
  'between bash prompts': (text) => `[ana@bastion ~]$ ${ASKED}\n${text}[ana@bastion ~]$ \n`,
  'between Debian prompts': (text) => `ana@bastion:~$ ${ASKED}\n${text}ana@bastion:~$ exit\n`,
  'below a PowerShell prompt': (text) => `PS C:\\Users\\ana> ${ASKED}\n${text}PS C:\\Users\\ana>`,
  'below warnings': (text) =>
    `Warning: v1 Endpoints is deprecated\nWARNING: a preview\nE0102 10:00:00.1 7 memcache.go:287] "failed" err={}\n${text}`,
  'above a warning': (text) => `${text}Warning: v1 Endpoints is deprecated\n`,
  'in a Markdown fence': (text) => `# Incident\n\nHere is the dump:\n\n\`\`\`yaml\n${text}\`\`\`\n\nThanks: Ana\n`,
  'indented as Markdown code': (text) => `The dump:\n\n${text.replace(/^(?=.)/gm, '    ')}\nThat is all.\n`,
  'indented with no-break spaces': (text) => text.replace(/^ +/gm, (indent) => '\u00a0'.repeat(indent.length)),
  'in colour': (text) => text.replace(/^.+$/gm, '\x1b[32m$&\x1b[0m'),
  'with a blank line after each': (text) => text.replaceAll('\n', '\n\n'),
  'with each key in colour': (text) => text.replace(/^([ -]*)("?\w+"?):/gm, '$1\x1b[1;34m$2\x1b[0m:'),
  'in a fence that shares its lines': (text) => `Ana 10:42\n\`\`\`${text.trim()}\`\`\`\nThanks\n`,
  'as a quotation': (text) => `Ana wrote:\n${text.replace(/^(?=.)/gm, '> ')}`,
  'with curly quotes': (text) => text.replace(/(["'])(.*?)\1/g, '“$2”'),
  'with its uids redacted': (text) => text.replace(/(uid"?: "?)[\da-f-]+/g, '$1***'),
};

export function folderOf(files: Files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export async function scanPaths(from: string[], options: ConnectOptions = {}) {
  return (await (await openSession({}, { ...options, from })).scan()).report;
}

/** Names each file, as a shell's `*` would. */
export function scanFiles(files: Files, options: ConnectOptions = {}) {
  const folder = folderOf(files);
  return scanPaths(
    Object.keys(files).map((name) => join(folder, name)),
    options,
  );
}

export async function refusalOf(work: Promise<unknown>) {
  const error = await work.then(
    () => 'it was accepted',
    (thrown: unknown) => thrown,
  );
  if (!(error instanceof UserError)) throw new Error(`Expected a UserError, but: ${String(error)}`);
  return explainError(error);
}

export const verdicts = (report: ScanReport) =>
  Object.fromEntries(report.resources.map(({ kind, name, verdict }) => [`${kind} ${name}`, verdict]));

export const sourceOf = (report: ScanReport, name: string) => report.sources.find((source) => source.name === name);
