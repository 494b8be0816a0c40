import * as z from 'zod';
import { view, type Destination } from '../../src/protocol/panel.ts';
import { switches } from '../../src/protocol/switches.ts';

const MAX_SAVED_SELECTION = 2000;

const text = z.string().default('');

const filters = z.object({ search: text, verdict: text, kind: text, subnet: text, namespace: text, cause: text });

const table = z.object({
  /** The row that the keyboard is on, and that the detail pane shows. */
  focus: z.string().optional(),
  selected: z.array(z.string()).default([]),
  sort: z.object({ column: z.string(), descending: z.boolean() }).optional(),
});

const choices = z.object({
  version: z.literal(1),
  /** The target that the filters and selections were made in. */
  targetId: z.string().optional(),
  view: view.default('overview'),
  filters: filters.prefault({}),
  planGroup: z.enum(['planned', 'skipped', 'attention']).default('planned'),
  resources: table.prefault({}),
  plan: table.prefault({}),
  lifecycle: table.prefault({}),
  /** History shows every target's sweeps. */
  allSweeps: z.boolean().default(false),
  sweeps: table.prefault({}),
  pastRows: table.prefault({}),
  /** Only the switches that the user moved. The rest follow the cluster. */
  switches: switches.default({}),
  leak: z.string().optional(),
  step: z.number().default(0),
});

/** What the user chose on the page. VS Code keeps it while the tab is hidden and across reloads. */
export type Choices = z.infer<typeof choices>;
export type Filters = Choices['filters'];
export type TableChoices = z.infer<typeof table>;

const DEFAULTS = choices.parse({ version: 1 });

export const NO_FILTERS = DEFAULTS.filters;

export function restoreChoices(saved: unknown): Choices {
  return choices.safeParse(saved).data ?? DEFAULTS;
}

/** The choices without a selection so large that saving it at every key would slow typing. */
export function toSave(current: Choices): Choices {
  const bounded = (each: TableChoices): TableChoices =>
    each.selected.length > MAX_SAVED_SELECTION ? { ...each, selected: [] } : each;
  return { ...current, resources: bounded(current.resources), plan: bounded(current.plan) };
}

/** One cluster's filters and selections mean nothing in another. */
export function forTarget(current: Choices, targetId: string): Choices {
  return current.targetId === targetId ? current : { ...DEFAULTS, view: current.view, targetId };
}

export function at(current: Choices, { view, resourceId, findingId, among }: Destination): Choices {
  return {
    ...current,
    view,
    ...(view === 'plan' && { planGroup: 'planned' }),
    ...(resourceId !== undefined && {
      filters: { ...NO_FILTERS, ...among },
      resources: focusedOn(current.resources, resourceId),
    }),
    ...(findingId !== undefined && { lifecycle: focusedOn(current.lifecycle, findingId) }),
  };
}

export function focusedOn(current: TableChoices, id: string): TableChoices {
  return { ...current, focus: id, selected: [id] };
}
