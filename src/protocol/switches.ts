import * as z from 'zod';
import type { Switches } from '../lifecycle/diagnosis.ts';

/** The race model's switches, as a client may set them. */
export const switches = z
  .object({
    singleWorker: z.boolean(),
    registeredBeforeInitialized: z.boolean(),
    deleteOnlyRegisteredNodes: z.boolean(),
    kubeletLeaseFix: z.boolean(),
    lostStatusWrite: z.boolean(),
  })
  .partial() satisfies z.ZodType<Partial<Switches>>;
