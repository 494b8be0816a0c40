import type { CloudConnection, CloudRequest } from '../../cloud.ts';
import type { CloudScope } from '../../../engine/model/target.ts';
import { checkAccess } from './access.ts';
import { chooseCredential } from './credentials.ts';
import { ComputeGateway } from './gateway.ts';
import { GcpConnection } from './connection.ts';
import { readSubnets } from './subnets.ts';

/** Contacts nothing: the first read signs in. */
export function connectCompute(scope: CloudScope, { env, clock, onRequest }: CloudRequest): CloudConnection {
  const credential = chooseCredential(env, clock);
  const connection = new GcpConnection(credential, env, clock, onRequest);
  const gateway = new ComputeGateway(connection, scope.account, clock);
  const compute = { gateway, connection, project: scope.account };
  return {
    scope,
    gateway,
    identity: () => connection.signIn().catch(() => undefined),
    checkAccess: (kinds, signal) => checkAccess(compute, kinds, signal),
    readSubnets: (scan, signal) => readSubnets(compute, scan, signal),
    forgetFailures: () => connection.forgetFailures(),
    // An agent's idle sockets keep no process alive.
    close: () => undefined,
  };
}
