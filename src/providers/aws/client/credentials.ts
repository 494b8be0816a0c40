import type { Environment } from '../../../common/environment.ts';
import { messageOf, UserError } from '../../../common/errors.ts';
import { MINUTE } from '../../../common/time.ts';
import type { Clock } from '../../../engine/model/ports.ts';
import { loadSettings } from './settings.ts';
import { chooseSignIn, type Keys, type SignIn } from './sign-in.ts';
import type { AwsTransport } from './transport.ts';

/** Far longer than a batch takes from `prepare` to its last write. */
const RENEW_BEFORE_MS = 2 * MINUTE;

export interface SignedIn extends Omit<SignIn, 'getKeys'> {
  keys: Keys;
}

/** Holds the keys, so that no request has to wait for a sign-in after its evidence was read. */
export class AwsCredentials {
  /** The last that were obtained, even if AWS has since refused them. */
  held: SignedIn | undefined;
  private isRefused = false;
  private pending: Promise<SignedIn> | undefined;

  constructor(
    private readonly env: Environment,
    private readonly region: string,
    private readonly transport: AwsTransport,
    private readonly clock: Clock,
  ) {}

  /** Throws a `UserError`. */
  async fresh(): Promise<SignedIn> {
    const expiresAt = this.held?.keys.expiration?.getTime() ?? Infinity;
    if (this.held && !this.isRefused && expiresAt - this.clock.now() > RENEW_BEFORE_MS) return this.held;
    return (this.pending ??= this.signIn().finally(() => (this.pending = undefined)));
  }

  /** The next `fresh` signs in again. */
  refuse(): void {
    this.isRefused = true;
  }

  /** Reads the files again each time, because the user may have signed in since. */
  private async signIn(): Promise<SignedIn> {
    const signIn = chooseSignIn(await loadSettings(this.env), this.region, this.transport);
    const { name, fix } = signIn;
    try {
      this.held = { name, fix, keys: await signIn.getKeys() };
    } catch (error) {
      const cause = messageOf(error).trim().replace(/\s+/g, ' ').replace(/\.$/, '');
      throw new UserError('signed-out', `Could not sign in to AWS with ${name}: ${cause}.`, fix);
    }
    this.isRefused = false;
    return this.held;
  }
}
