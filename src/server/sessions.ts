import { basename } from 'node:path';
import { Emitter } from 'vscode-languageserver/node.js';
import { connect, type ConnectOptions, type Session } from '../app/index.ts';
import type { Environment, TokenRequest } from '../engine/cloud.ts';
import { UserError } from '../engine/errors.ts';
import { listed } from '../engine/text.ts';
import type { Diagnosis } from '../lifecycle/diagnosis.ts';
import type { ConnectParams } from '../protocol/messages.ts';

/** One connected target. Its last scan is `session.lastScan`. */
export interface OpenTarget {
  readonly id: string;
  readonly label: string;
  readonly session: Session;
  diagnosis?: Diagnosis;
}

export type TokenPrompt = (request: TokenRequest & { interactive: boolean }) => Promise<string>;

/** The targets that the user has connected to. */
export class Sessions {
  /** False in an untrusted workspace. */
  isTrusted = false;

  private readonly targets = new Map<string, OpenTarget>();
  private readonly changed = new Emitter<string>();
  /** By target: how many requests that the user made are running. */
  private readonly attended = new Map<string, number>();

  /** Fires with a target's id when it is connected, scanned, diagnosed or disconnected. */
  readonly onDidChange = this.changed.event;

  constructor(
    readonly env: Environment,
    private readonly askForToken: TokenPrompt,
  ) {}

  all(): OpenTarget[] {
    return [...this.targets.values()];
  }

  find(id: string): OpenTarget | undefined {
    return this.targets.get(id);
  }

  get(id: string): OpenTarget {
    const target = this.find(id);
    if (!target) throw new UserError('input', 'That cluster is no longer connected.', 'Connect to it again.');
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
    const tokens = editorSignIn
      ? (request: TokenRequest) => this.askForToken({ ...request, interactive: this.attended.has(id) })
      : undefined;
    const session = await this.attending(id, () => connect(options, { face: 'editor', env, tokens, signal }));
    if (signal?.aborted) await session.close();
    signal?.throwIfAborted();

    const target = { id, label: labelOf(session, options), session };
    this.targets.set(id, target);
    this.announce(id);
    return target;
  }

  async close(id: string): Promise<void> {
    const target = this.find(id);
    if (!target) return;
    this.targets.delete(id);
    this.announce(id);
    await target.session.close();
  }

  announce(id: string): void {
    this.changed.fire(id);
  }

  /** Runs work that the user asked for, during which a sign-in may prompt. */
  async attending<T>(id: string, work: () => Promise<T>): Promise<T> {
    this.attended.set(id, (this.attended.get(id) ?? 0) + 1);
    try {
      return await work();
    } finally {
      const left = (this.attended.get(id) ?? 1) - 1;
      if (left > 0) this.attended.set(id, left);
      else this.attended.delete(id);
    }
  }

  /** A kubeconfig can run programs, so none is read for a workspace that the user does not trust. */
  assertTrusted(): void {
    if (this.isTrusted) return;
    const fix = 'Trust the workspace to connect. Snapshots and the demo work without that.';
    throw new UserError('refused', 'Flotsam uses no credentials in an untrusted workspace.', fix);
  }
}

function labelOf({ target }: Session, { from = [] }: ConnectOptions): string {
  if (from.length > 0) return listed(from.map((path) => basename(path)));
  return target.cluster?.name ?? `${target.retiredCluster ?? ''} (retired)`;
}
