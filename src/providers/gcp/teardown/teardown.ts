import type { CloudTeardown } from '../../teardown.ts';
import { gcpLife } from './life.ts';
import { gcpNetwork } from './network.ts';
import { proversOf } from './provers.ts';

export const gcpTeardown: CloudTeardown = { life: gcpLife, network: gcpNetwork, provers: proversOf };
