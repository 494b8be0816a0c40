import { basename } from 'node:path';
import { Emitter } from 'vscode-languageserver/node.js';
import { connect, type ConnectOptions, type Prompt, type Session } from '../app/index.ts';
import type { Environment, TokenRequest } from '../providers/cloud.ts';
import { UserError } from '../common/errors.ts';
import type { ScanReport } from '../engine/scan/report.ts';
import { listed } from '../common/text.ts';
import type { Diagnosis } from '../lifecycle/diagnosis.ts';
import type { ConnectParams } from '../protocol/messages.ts';
import { NOT_CONNECTED, UNTRUSTED } from '../protocol/refusals.ts';

/** One connected target. Its last scan is `session.lastScan`. */
export interface OpenTarget {
  readonly id: string;
  readonly label: string;
  readonly session: Session;
  /** The last scan that the editor was sent. Plans are made from it, so that they hold what the user saw. */
  shown?: ScanReport;
  diagnosis?: Diagnosis;
}

export type TokenPrompt = (request: TokenRequest & { interactive: boolean }) => Promise<string>;

/** Work on one target. */
interface Job {
  targetId: string;
  /** The user asked for it, so a sign-in may prompt. */
  attended: boolean;
  /** What a credential plugin asked while nobody attended. */
  unshown: Prompt[];
  stop: AbortController;
  done: Promise<unknown>;
}

/** The targets that the user has connected to. */
export class Sessions {
  /** False in an untrusted workspace. */
  isTrusted = false;

  private readonly targets = new Map<string, OpenTarget>();
  private readonly changed = new Emitter<string>();
  private readonly jobs = new Set<Job>();

  /** Fires with a target's id when it is connected, scanned, diagnosed or disconnected. */
  readonly onDidChange = this.changed.event;

  constructor(
    readonly env: Environment,
    private readonly askForToken: TokenPrompt,
    private readonly showPrompt: (prompt: Prompt) => void,
  ) {}

  all(): OpenTarget[] {
    return [...this.targets.values()];
  }

  find(id: string): OpenTarget | undefined {
    return this.targets.get(id);
  }

  get(id: string): OpenTarget {
    const target = this.find(id);
    if (!target) throw new UserError(...NOT_CONNECTED);
    return target;
  }

  async open({ options, endpoints = {}, editorSignIn }: ConnectParams, signal?: AbortSignal): Promise<OpenTarget> {
    if (!options.demo && !options.from?.length) this.assertTrusted();
    const id = crypto.randomUUID();
    const env = {
      ...this.env,
      ...(endpoints.azure && { FLOTSAM_AZURE_ENDPOINT: endpoints.azure }),
      ...(endpoints.gcp && { FLOTSAM_GCP_ENDPOINT: endpoints.gcp }),
    };
    const tokens = editorSignIn ? (request: TokenRequest) => this.tokenFor(id, request) : undefined;
    const onPrompt = (prompt: Prompt): void => this.prompt(id, prompt);
    const host = { face: 'editor', env, tokens, onPrompt, signal } as const;
    const session = await this.run(id, { signal }, () => connect(options, host));
    if (signal?.aborted) await session.close();
    signal?.throwIfAborted();

    const target = { id, label: labelOf(session, options), session };
    this.targets.set(id, target);
    this.announce(id);
    return target;
  }

  /** Stops the target's work first, and waits for a sweep to close its journal. */
  async close(id: string): Promise<void> {
    const target = this.find(id);
    if (!target) return;
    this.targets.delete(id);
    this.announce(id);
    const jobs = this.jobsOf(id);
    for (const job of jobs) job.stop.abort();
    await Promise.allSettled(jobs.map((job) => job.done));
    await target.session.close();
  }

  announce(id: string): void {
    this.changed.fire(id);
  }

  /** Runs work that is stopped by `signal` or by a disconnect. In the `background`, no sign-in prompts. */
  async run<T>(
    targetId: string,
    { signal, background = false }: { signal?: AbortSignal; background?: boolean },
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const stop = new AbortController();
    if (signal?.aborted) stop.abort();
    signal?.addEventListener('abort', () => stop.abort());
    const done = Promise.resolve(stop.signal).then(work);
    const job = { targetId, attended: !background, unshown: [], stop, done };
    this.jobs.add(job);
    // This job will wait for the same sign-in.
    for (const prompt of this.jobsOf(targetId).flatMap(({ unshown }) => unshown.splice(0)))
      this.prompt(targetId, prompt);
    try {
      return await done;
    } finally {
      this.jobs.delete(job);
    }
  }

  /** A kubeconfig can run programs, so none is read for a workspace that the user does not trust. */
  assertTrusted(): void {
    if (!this.isTrusted) throw new UserError(...UNTRUSTED);
  }

  private prompt(targetId: string, prompt: Prompt): void {
    const jobs = this.jobsOf(targetId);
    if (jobs.some((job) => job.attended)) this.showPrompt(prompt);
    else jobs[0]?.unshown.push(prompt);
  }

  private async tokenFor(targetId: string, request: TokenRequest): Promise<string> {
    const attended = this.jobsOf(targetId).filter((job) => job.attended);
    try {
      return await this.askForToken({ ...request, interactive: attended.length > 0 });
    } catch (error) {
      // The user has declined, and the scan's next source must not ask again.
      for (const job of attended) job.attended = false;
      throw error;
    }
  }

  private jobsOf(targetId: string): Job[] {
    return [...this.jobs].filter((job) => job.targetId === targetId);
  }
}

function labelOf({ target }: Session, { from = [] }: ConnectOptions): string {
  if (from.length > 0) return listed(from.map((path) => basename(path)));
  return target.cluster?.name ?? `${target.retiredCluster ?? ''} (retired)`;
}
