import { afterAll, beforeAll } from 'vitest';
import { startSandbox, type Sandbox } from '../../src/sandbox/index.ts';
import { describeKubernetesContract } from './contract.ts';
import { bareClient, bareWatcher } from './kubernetes-client.ts';

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await startSandbox();
});
afterAll(() => sandbox.close());

describeKubernetesContract(() => {
  const { cluster } = sandbox;
  const send = bareClient(cluster);
  return {
    send,
    sendUnprivileged: (...args) => {
      const allow = cluster.forbid('*');
      return send(...args).finally(allow);
    },
    watch: bareWatcher(cluster),
    expireHistory: () => cluster.watches.expireHistory(),
    putBackdated: (object) => cluster.put(object),
    expireContinueTokens: () => cluster.expireContinueTokens(),
  };
});
