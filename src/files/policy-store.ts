import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Document } from 'yaml';
import { UserError } from '../common/errors.ts';
import { protectionOf, type Policy, type PolicyEntry, type Protection } from '../engine/model/policy.ts';
import { fileProblem } from './file-errors.ts';
import { updateFile } from './locked-update.ts';
import { addEntries, removeEntries, type Addition, type IdEntry } from './policy-edits.ts';
import { expiryOf, MAX_POLICY_BYTES, parsePolicy, policyDocument, type ParsedPolicy } from './policy-format.ts';
import { holdsPolicy, nearMissesIn, readPolicyText, STOPS_DELETING, tooLarge } from './policy-reader.ts';

const NEW_POLICY = '# Flotsam never deletes what an entry here matches.\nversion: 1\n';
const SAY_SO = 'If it is meant to protect nothing, write "protect: []" in it.';

interface PolicyFile extends ParsedPolicy {
  text: string | undefined;
  protections: Protection[];
}

/**
 * Each file as this process last accepted it. One that had entries may not go missing or blank, as after a torn save
 * or a checkout: its protection would silently go with it. Connecting again must not forget that, so no store owns this.
 */
const accepted = new Map<string, PolicyFile>();

export interface PolicyPaths {
  /** Protect writes here. */
  user: string;
  /** These must exist. */
  named: readonly string[];
  optional: readonly string[];
  /** Folders in which a policy under a wrong name is pointed out. */
  watched?: readonly string[];
}

export interface PolicyFiles {
  /** Protect writes here. */
  own: string;
  others: string[];
}

/** The policy files of one session. Each can only add protection. */
export class PolicyStore {
  private nearMisses: Promise<string[]> | undefined;
  private protections: readonly Protection[] = [];

  constructor(
    private readonly paths: PolicyPaths,
    private readonly kinds: readonly string[],
  ) {}

  get userPath(): string {
    return this.paths.user;
  }

  /** Whether this file is in force, under its own name or through a link. */
  includes(path: string): boolean {
    const real = realPath(path);
    return this.allPaths().some((each) => realPath(each) === real);
  }

  /** Those that exist. The user's own is made first if need be, so that it can be opened. */
  async files(): Promise<PolicyFiles> {
    const own = this.userPath;
    if (!existsSync(own)) await this.protect([]);
    return { own, others: this.allPaths().filter((path) => path !== own && existsSync(path)) };
  }

  /** Reads every file afresh. Throws if any is broken. */
  async load(): Promise<Policy> {
    const files = await Promise.all(this.allPaths().map(async (path) => this.accept(path, await readPolicyText(path))));
    const now = Date.now();
    const all = files.flatMap(({ protections }) => protections);
    const current = all.filter(({ entry }) => expiryOf(entry.until) > now);
    // The engine indexes each list once, and a sweep loads the policy for every batch.
    const isSame =
      current.length === this.protections.length && current.every((each, at) => each === this.protections[at]);
    if (!isSame) this.protections = current;
    return {
      protections: this.protections,
      expired: all.filter(({ entry }) => expiryOf(entry.until) <= now),
      prices: new Map(files.flatMap(({ prices }) => Object.entries(prices))),
      ignored: await this.ignored(),
    };
  }

  /** Adds entries to the user-level policy. It never shortens the protection of an id. */
  protect(entries: readonly IdEntry[], defaultReason?: string): Promise<Addition[]> {
    return this.edit('Nothing was protected', (document, present) =>
      addEntries(document, present, entries, defaultReason),
    );
  }

  /** Removes from the user-level policy the entries that `choose` returns. */
  async remove(choose: (entries: readonly PolicyEntry[]) => readonly PolicyEntry[]): Promise<readonly PolicyEntry[]> {
    const { entries } = this.accept(this.userPath, await readPolicyText(this.userPath));
    if (choose(entries.map(({ entry }) => entry)).length === 0) return [];
    return this.edit('Nothing was changed', (document, present) => {
      const chosen = new Set(choose(present));
      const isChosen = present.map((entry) => chosen.has(entry));
      removeEntries(document, (index) => isChosen[index] === true);
      return [...chosen];
    });
  }

  private async edit<T>(failure: string, change: (document: Document, present: PolicyEntry[]) => T[]): Promise<T[]> {
    const path = this.userPath;
    let changes: T[] = [];
    let written: string | undefined;
    const rewrite = (text: string | undefined): string => {
      const present = this.accept(path, text).entries.map(({ entry }) => entry);
      const document = policyDocument(text ?? NEW_POLICY);
      changes = change(document, present);
      written = document.toString({ lineWidth: 0 });
      if (Buffer.byteLength(written) > MAX_POLICY_BYTES) throw tooLarge(`${failure}: ${path} would not hold it.`);
      return written;
    };
    try {
      await updateFile(path, rewrite, readPolicyText);
    } catch (error) {
      if (error instanceof UserError) throw error;
      const fix = 'Make it writable. The tag flotsam-keep protects without a policy.';
      throw new UserError('unavailable', `${failure}: cannot write ${path}: ${fileProblem(error)}.`, fix);
    }
    this.accept(path, written);
    return changes;
  }

  private allPaths(): string[] {
    const { user, named, optional } = this.paths;
    return [...new Set([user, ...optional, ...named])];
  }

  private async ignored(): Promise<string[]> {
    this.nearMisses ??= Promise.all((this.paths.watched ?? []).map(nearMissesIn)).then((lists) => lists.flat());
    const others = [...new Set(await this.nearMisses)].filter((path) => !this.includes(path));
    const isPolicy = await Promise.all(others.map(holdsPolicy));
    return others.filter((_, index) => isPolicy[index]);
  }

  /** Throws unless this text can be relied on. */
  private accept(path: string, text: string | undefined): PolicyFile {
    const last = accepted.get(path);
    const file = last && last.text === text ? last : this.parse(path, text);
    if (last?.entries.length && !file.hasList) {
      const problem = text === undefined ? 'does not exist' : text.trim() ? 'has no entries' : 'is empty';
      throw new UserError(
        'input',
        `The policy ${path} ${problem}, but it protected something earlier in this run.`,
        `Nothing is deleted until it is back. ${SAY_SO}`,
      );
    }
    if (this.paths.named.includes(path) && !text?.trim()) {
      throw text === undefined
        ? new UserError('input', `The policy ${path} does not exist.`, 'Nothing is deleted without it. Check the path.')
        : new UserError('input', `The policy ${path} is empty.`, SAY_SO);
    }
    accepted.set(path, file);
    return file;
  }

  private parse(path: string, text: string | undefined): PolicyFile {
    const parsed = parsePolicy(text ?? '', this.kinds);
    const [problem] = parsed.problems;
    if (problem) {
      const message = `The policy ${path} is broken at line ${problem.line}: ${problem.message}.`;
      throw new UserError('input', message, STOPS_DELETING);
    }
    const protections = parsed.entries.map(({ entry, line }) => protectionOf(entry, `${path}:${line}`));
    return { ...parsed, text, protections };
  }
}

function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}
