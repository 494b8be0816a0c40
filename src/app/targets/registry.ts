import type { ContextInfo, TokenRequest } from '../../common/connect-options.ts';
import type { Environment } from '../../common/environment.ts';
import { UserError } from '../../common/errors.ts';
import { NOT_CONNECTED, UNTRUSTED } from '../../common/refusals.ts';
import type { RequestListener } from '../../common/request-log.ts';
import { MINUTE } from '../../common/time.ts';
import type { ConnectParams } from '../../protocol/messages.ts';
import { listContexts, type KubeconfigChoice } from '../../providers/kubernetes/client/kubeconfig.ts';
import type { DoctorReport } from '../../report/documents.ts';
import { canWrite } from '../../report/verdicts.ts';
import type { Prompt } from '../../providers/kubernetes/client/exec-plugin.ts';
import type { Host } from '../connect/connection.ts';
import { doctorOf } from '../doctor.ts';
import { connect } from '../session.ts';
import { every } from '../schedule.ts';
import { Incidents } from '../watch/incidents.ts';
import { ConnectedTarget } from './connected-target.ts';
import type { IncidentLog } from './watch-feed.ts';

/** As often as Karpenter's own NIC collector runs. */
const REFRESH_INTERVAL_MS = 5 * MINUTE;

/** What a long-running face does for its targets. */
export interface RegistryFace {
  askForToken(request: TokenRequest & { interactive: boolean }): Promise<string>;
  showPrompt(prompt: Prompt): void;
  onRequest: RequestListener;
  /** A live target that is not busy is due for a scan, if the user wants those. */
  onScanDue(targetId: string): void;
}

interface JobOptions {
  signal?: AbortSignal;
  background?: boolean;
}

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

/** The targets that a long-running face has connected to, and the work on each. */
export class TargetRegistry {
  /** False in an untrusted workspace. */
  isTrusted = false;

  private readonly targets = new Map<string, ConnectedTarget>();
  private readonly listeners = new Set<(targetId: string) => void>();
  private readonly refreshes = new Map<string, AbortController>();
  /** By cluster, since a sign-in replaces the target under a watch. */
  private readonly incidentLogs = new Map<string, IncidentLog>();
  private readonly jobs = new Set<Job>();

  constructor(
    readonly env: Environment,
    private readonly face: RegistryFace,
  ) {}

  /** Gets a target's id when it is connected, scanned, diagnosed or disconnected. */
  onDidChange(listener: (targetId: string) => void): void {
    this.listeners.add(listener);
  }

  all(): ConnectedTarget[] {
    return [...this.targets.values()];
  }

  find(id: string): ConnectedTarget | undefined {
    return this.targets.get(id);
  }

  get(id: string): ConnectedTarget {
    const target = this.find(id);
    if (!target) throw new UserError(...NOT_CONNECTED);
    return target;
  }

  async open(params: ConnectParams, signal?: AbortSignal): Promise<ConnectedTarget> {
    const id = crypto.randomUUID();
    const host = this.hostFor(id, params, signal);
    const session = await this.runJob(id, { signal }, () => connect(params.options, host));
    if (signal?.aborted) await session.close();
    signal?.throwIfAborted();

    const target = new ConnectedTarget(id, session, () => this.announce(id));
    this.targets.set(id, target);
    if (canWrite(session.target)) this.scheduleScans(id);
    this.announce(id);
    return target;
  }

  /** Checks a target that is not connected, and leaves it so. */
  doctor(params: ConnectParams, signal?: AbortSignal): Promise<DoctorReport> {
    const id = crypto.randomUUID();
    const host = this.hostFor(id, params, signal);
    return this.runJob(id, { signal }, () => doctorOf(params.options, host));
  }

  /** Stops the target's work first, and waits for a sweep to close its journal. */
  async close(id: string): Promise<void> {
    const target = this.find(id);
    if (!target) return;
    this.targets.delete(id);
    this.refreshes.get(id)?.abort();
    this.refreshes.delete(id);
    this.announce(id);
    const jobs = this.jobsOf(id);
    for (const job of jobs) job.stop.abort();
    await Promise.allSettled(jobs.map((job) => job.done));
    await target.session.close();
  }

  /** Runs work that is stopped by `signal` or by a disconnect. In the `background`, no sign-in prompts. */
  run<T>(
    targetId: string,
    options: JobOptions,
    work: (target: ConnectedTarget, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    return this.runJob(targetId, options, (signal) => work(this.get(targetId), signal));
  }

  /** Resolves once it has begun. It is work in the background until it ends, so no scan falls due meanwhile. */
  async watch(id: string, { wide, isResumed }: { wide?: boolean; isResumed?: boolean } = {}): Promise<void> {
    const { feed, label, session } = this.get(id);
    await feed?.stop();
    const key = JSON.stringify([label, session.target.cluster?.uid]);
    const log = (isResumed ? this.incidentLogs.get(key) : undefined) ?? { incidents: new Incidents(), untold: [] };
    this.incidentLogs.set(key, log);
    await new Promise<void>((begun, failed) => {
      this.run(id, { background: true }, (target, signal) => {
        const { ended } = target.watch({ wide, signal, log });
        begun();
        return ended;
      }).catch(failed);
    });
  }

  /** A kubeconfig can run programs, so none is read for a workspace that the user does not trust. */
  contexts(choice: KubeconfigChoice): ContextInfo[] {
    this.assertTrusted();
    return listContexts(choice, this.env);
  }

  private hostFor(id: string, { options, endpoints = {}, editorSignIn }: ConnectParams, signal?: AbortSignal): Host {
    if (!options.demo && !options.from?.length) this.assertTrusted();
    const env = {
      ...this.env,
      ...(endpoints.azure && { FLOTSAM_AZURE_ENDPOINT: endpoints.azure }),
      ...(endpoints.gcp && { FLOTSAM_GCP_ENDPOINT: endpoints.gcp }),
    };
    const tokens = editorSignIn ? (request: TokenRequest) => this.tokenFor(id, request) : undefined;
    const onPrompt = (prompt: Prompt): void => this.prompt(id, prompt);
    return { face: 'editor', env, tokens, onPrompt, onRequest: this.face.onRequest, signal };
  }

  private async runJob<T>(
    targetId: string,
    { signal, background = false }: JobOptions,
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

  private scheduleScans(id: string): void {
    const stop = new AbortController();
    this.refreshes.set(id, stop);
    void every(REFRESH_INTERVAL_MS, stop.signal, () => {
      if (this.jobsOf(id).length === 0) this.face.onScanDue(id);
    });
  }

  private announce(id: string): void {
    for (const listener of this.listeners) listener(id);
  }

  private assertTrusted(): void {
    if (!this.isTrusted) throw new UserError(...UNTRUSTED);
  }

  private prompt(targetId: string, prompt: Prompt): void {
    const jobs = this.jobsOf(targetId);
    if (jobs.some((job) => job.attended)) this.face.showPrompt(prompt);
    // A watch is one job for days.
    else if (jobs[0]) jobs[0].unshown = [...jobs[0].unshown.filter(({ ended }) => !ended.aborted), prompt];
  }

  private async tokenFor(targetId: string, request: TokenRequest): Promise<string> {
    const attended = this.jobsOf(targetId).filter((job) => job.attended);
    try {
      return await this.face.askForToken({ ...request, interactive: attended.length > 0 });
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
