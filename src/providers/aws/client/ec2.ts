import { EC2Client } from '@aws-sdk/client-ec2';
import { UserError } from '../../../common/errors.ts';
import { widelyShared } from '../../../net/signals.ts';
import type { Ec2Type } from '../sources.ts';
import { CALLS, type Ec2Page, type Query } from './calls.ts';
import type { AwsCredentials } from './credentials.ts';
import { failureOf, notEc2 } from './failures.ts';
import type { ClientSettings } from './settings.ts';
import type { Keys } from './sign-in.ts';

// The SDK is bundled, so its notice about the Node that later releases need would only alarm the user.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

const READ_ATTEMPTS = 4;
const HTTP_OK = 200;

/** One region of EC2. Its methods throw only a `AwsError`. */
export class Ec2 {
  private readonly reader: EC2Client;
  /** Never retries: a second try of a write needs a second re-check. */
  private readonly writer: EC2Client;
  private readonly service: string;

  constructor(
    region: string,
    private readonly settings: ClientSettings,
    readonly credentials: AwsCredentials,
  ) {
    // `memoized` stops the SDK from keeping keys of its own.
    const heldKeys = Object.assign(() => Promise.resolve(this.heldKeys()), { memoized: true });
    const config = { ...settings, region, credentials: heldKeys };
    this.reader = new EC2Client({ ...config, maxAttempts: READ_ATTEMPTS });
    this.writer = new EC2Client({ ...config, maxAttempts: 1 });
    this.service = settings.endpoint === undefined ? `EC2 in ${region}` : new URL(settings.endpoint).origin;
  }

  get serverTime(): number | undefined {
    return this.settings.requestHandler.serverTime;
  }

  async describe(type: Ec2Type, query: Query, signal?: AbortSignal): Promise<Ec2Page & { items: unknown[] }> {
    // Otherwise EC2 hides what EKS Auto Mode manages, and a running instance would look gone.
    const unhidden = { ...query, IncludeManagedResources: true };
    const { items, next } = await this.attempt(CALLS[type].actions.describe, async () => {
      await this.credentials.fresh();
      return CALLS[type].describe(this.reader, unhidden, { abortSignal: widelyShared(signal) });
    });
    // The SDK reads any page that comes with a 200 as an empty reply, which must not pass for an empty region.
    if (!items) throw notEc2(this.service, HTTP_OK);
    return { items, next: next || undefined };
  }

  /** Sends at once, with the keys that are already held. */
  async remove(type: Ec2Type, request: { id: string; DryRun?: boolean }, signal?: AbortSignal): Promise<void> {
    await this.attempt(CALLS[type].actions.remove, () =>
      CALLS[type].remove(this.writer, request, { abortSignal: widelyShared(signal) }),
    );
  }

  private async attempt<T>(action: string, call: () => Promise<T>): Promise<T> {
    try {
      return await call();
    } catch (error) {
      const failure = failureOf(error, { action, service: this.service, signedIn: this.credentials.held });
      if (failure.type === 'signed-out') this.credentials.refuse();
      throw failure;
    }
  }

  private heldKeys(): Keys {
    if (this.credentials.held) return this.credentials.held.keys;
    throw new UserError('signed-out', 'Not signed in to AWS.', 'Scan again.');
  }
}
