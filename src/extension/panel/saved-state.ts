import * as z from 'zod';
import { connectChoice } from '../saved-connections.ts';

/** What the panel was showing, kept for when the window is reloaded. */
export const savedPanelState = z.object({
  version: z.literal(1),
  key: z.string(),
  label: z.string(),
  choice: connectChoice,
  /** Set when the plan file beside it is this target's. Only earlier releases kept `unticked` here. */
  plan: z.object({ unticked: z.array(z.string()).optional() }).optional(),
});

export type SavedPanelState = z.infer<typeof savedPanelState>;
