import * as z from 'zod';
import { connectOptions } from '../common/connect-options.ts';

/** Which target it was. Endpoints and sign-in are taken from the settings anew. */
export const connectChoice = z.object(
  connectOptions.pick({
    demo: true,
    from: true,
    kubeconfig: true,
    context: true,
    subscription: true,
    resourceGroup: true,
    tenant: true,
    project: true,
    region: true,
    retiredCluster: true,
  }).shape,
);

/** The window's connections, kept so that they can be offered after a reload. */
export const savedConnections = z.object({
  version: z.literal(1),
  connections: z.array(z.object({ title: z.string(), choice: connectChoice })),
});

export type SavedConnections = z.infer<typeof savedConnections>;
