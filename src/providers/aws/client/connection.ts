import { UserError } from '../../../common/errors.ts';
import type { CloudRequest } from '../../cloud.ts';
import { AwsCredentials } from './credentials.ts';
import { failureOf, type Call } from './failures.ts';
import { clientSettings, loadSettings, type AwsService, type ClientSettings, type Settings } from './settings.ts';
import type { Keys } from './sign-in.ts';
import { AwsTransport } from './transport.ts';

// The SDK is bundled, so its notice about the Node that later releases need would only alarm the user.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

export type ServiceConfig = ClientSettings & { region: string; credentials: () => Promise<Keys> };

/** For messages: where the requests to an API go. */
export function describeService(api: string, { endpoint, region }: ServiceConfig): string {
  return endpoint === undefined ? `${api} in ${region}` : new URL(endpoint).origin;
}

/** One signed-in region of AWS, which its services share. */
export class AwsConnection {
  private constructor(
    readonly region: string,
    readonly credentials: AwsCredentials,
    private readonly settings: Settings,
    private readonly transport: AwsTransport,
  ) {}

  /** Contacts nothing: the first read signs in. */
  static async open(region: string, { env, clock, onRequest }: CloudRequest): Promise<AwsConnection> {
    const transport = new AwsTransport(env, onRequest);
    return new AwsConnection(
      region,
      new AwsCredentials(env, region, transport, clock),
      await loadSettings(env),
      transport,
    );
  }

  get serverTime(): number | undefined {
    return this.transport.serverTime;
  }

  /** What a service's SDK client is made with. It signs with the keys that are held, and never signs in. */
  configFor(service: AwsService): ServiceConfig {
    // `memoized` stops the SDK from keeping keys of its own.
    const credentials = Object.assign(() => Promise.resolve(this.heldKeys()), { memoized: true });
    return { ...clientSettings(this.settings, this.transport, service), region: this.region, credentials };
  }

  /** Throws only an `AwsError`. */
  async attempt<T>(call: Call, send: () => Promise<T>): Promise<T> {
    try {
      return await send();
    } catch (error) {
      const failure = failureOf(error, { ...call, signedIn: this.credentials.held });
      if (failure.type === 'signed-out') this.credentials.refuse();
      throw failure;
    }
  }

  forgetFailures(): void {
    this.transport.resume();
  }

  close(): void {
    this.transport.destroy();
  }

  private heldKeys(): Keys {
    if (this.credentials.held) return this.credentials.held.keys;
    throw new UserError('signed-out', 'Not signed in to AWS.', 'Scan again.');
  }
}
