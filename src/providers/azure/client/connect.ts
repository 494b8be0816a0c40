import type { CloudConnection, CloudRequest } from '../../cloud.ts';
import { parseEndpoint, requestTimeoutMs } from '../../../net/http.ts';
import { SilenceLimit } from '../../../net/silence.ts';
import { findEnvironment, PUBLIC_CLOUD } from '../environments.ts';
import { AZURE_SIDE } from '../id.ts';
import { choosePlace } from '../scope.ts';
import { checkAccess } from './access.ts';
import { Arm } from './arm.ts';
import { AzureGateway } from './gateway.ts';
import { fetchRetailPrices } from './retail-prices.ts';
import { Sdk } from './sdk.ts';
import { tokenSourceFor } from './sign-in.ts';
import { SubnetReader } from './subnets.ts';
import { claimsOf, Tokens } from './tokens.ts';
import { pipelineTo } from './transport.ts';

/** Sends nothing. The first read signs in, and reports it if that fails. */
export function connectAzure(request: CloudRequest): CloudConnection {
  const { env, clock, options, server, onRequest } = request;
  const configured = env.FLOTSAM_AZURE_ENDPOINT
    ? parseEndpoint('FLOTSAM_AZURE_ENDPOINT', env.FLOTSAM_AZURE_ENDPOINT)
    : undefined;
  const environment = findEnvironment({ name: options.azureCloud, endpoint: configured, server });
  const endpoint = configured ?? new URL(environment.resourceManager);
  const { subscription, group } = choosePlace(request);
  const scope = { side: AZURE_SIDE, account: subscription, group, environment: environment.name };

  const closing = new AbortController();
  const silence = new SilenceLimit(requestTimeoutMs(env));
  const sdk = new Sdk(endpoint, pipelineTo(endpoint, env, onRequest, silence), subscription);
  const tokens = new Tokens(tokenSourceFor(request, { environment, endpoint, sdk, subscription }), clock);
  const arm = new Arm(endpoint, sdk, tokens, clock, closing.signal);
  return {
    scope,
    gateway: new AzureGateway(arm, scope),
    identity: () => tokens.fresh().then(describeHolder, () => undefined),
    checkAccess: (kinds, signal) => checkAccess(arm, scope, kinds, signal),
    readSubnets: (scan, signal) => new SubnetReader(arm, scope, scan, signal).read(),
    // The retail price list covers only the public cloud.
    fetchPrices:
      environment === PUBLIC_CLOUD
        ? (billings, signal) =>
            fetchRetailPrices(billings, { env, onRequest, now: clock.now(), signal: arm.untilClosed(signal) })
        : undefined,
    forgetFailures() {
      tokens.forgetFailures();
      silence.resume();
    },
    close: () => closing.abort(),
  };
}

function describeHolder(token: string): string | undefined {
  const { upn, unique_name: uniqueName, appid, oid, tid } = claimsOf(token);
  const name = upn ?? uniqueName ?? (appid ? `application ${appid}` : oid);
  return name && tid ? `${name} in tenant ${tid}` : name;
}
