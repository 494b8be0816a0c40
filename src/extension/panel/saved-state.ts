import * as z from 'zod';
import { connectOptions } from '../../common/connect-options.ts';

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

/** What the panel was showing, kept for when the window is reloaded. */
export const savedPanelState = z.object({
  version: z.literal(1),
  key: z.string(),
  label: z.string(),
  choice: connectChoice,
  /** Set when the plan file beside it is this target's. */
  plan: z.object({ unticked: z.array(z.string()) }).optional(),
});

export type SavedPanelState = z.infer<typeof savedPanelState>;
