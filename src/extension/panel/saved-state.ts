import * as z from 'zod';

const text = z.string().optional();

/** Which target it was. Endpoints and sign-in are taken from the settings anew. */
export const connectChoice = z.object({
  demo: z.boolean().optional(),
  from: z.array(z.string()).optional(),
  kubeconfig: text,
  context: text,
  subscription: text,
  resourceGroup: text,
  tenant: text,
  project: text,
  region: text,
  retiredCluster: text,
});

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
