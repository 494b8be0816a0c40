import type { CloudConnection, CloudRequest } from '../../cloud.ts';
import type { CloudScope } from '../../../engine/model/target.ts';
import { checkAccess } from './access.ts';
import { chooseCredential } from './credentials.ts';
import { ComputeGateway } from './gateway.ts';
import { GcpConnection } from './transport.ts';

/** Contacts nothing: the first read signs in. */
export function connectCompute(scope: CloudScope, { env, clock }: CloudRequest): CloudConnection {
  const credential = chooseCredential(env, clock);
  const transport = new GcpConnection(credential, env, clock);
  const gateway = new ComputeGateway(transport, scope.account, clock);
  return {
    scope,
    gateway,
    identity: () =>
      credential.signIn().then(
        ({ identity }) => identity,
        () => undefined,
      ),
    checkAccess: (kinds, signal) => checkAccess({ gateway, transport }, kinds, signal),
    // An agent's idle sockets keep no process alive.
    close: () => undefined,
  };
}
