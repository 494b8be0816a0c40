import { azure } from '../../src/providers/azure/cloud.ts';
import { systemClock } from '../../src/net/clock.ts';
import { AKS } from '../../src/sandbox/azure/resources.ts';

// Node reads NODE_EXTRA_CA_CERTS only as it starts, so trusting a test's authority takes a process of its own.
const options = { subscription: AKS.subscriptionId, resourceGroup: AKS.nodeGroup, azureCloud: 'usgovernment' };
const connection = await azure.connect({ options, providerIds: [], env: process.env, clock: systemClock });
console.log(await connection.identity());
