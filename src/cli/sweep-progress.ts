import type { Plan } from '../engine/sweep/plan.ts';
import type { SweepEvent } from '../engine/sweep/result.ts';
import { counted, formatNumber } from '../common/text.ts';
import type { Context } from './context.ts';

/** Turns a sweep's events into the progress line. */
export function followSweep({ terminal }: Context, plan: Plan): (event: SweepEvent) => void {
  const total = plan.items.length;
  const outcomes = new Map<string, number>();
  const waitingUntil = new Map<string, string>();
  let done = 0;

  const show = (): void => {
    const parts = [...outcomes].map(([outcome, count]) => `${formatNumber(count)} ${outcome}`);
    if (waitingUntil.size > 0) {
      const next = [...waitingUntil.values()].reduce((earliest, until) => (until < earliest ? until : earliest));
      parts.push(`${counted(waitingUntil.size, 'waits', 'wait')}, the next until ${next.slice(11, 19)} UTC`);
    }
    terminal.status.show(parts.join(', ') || 'Checking again', { done, total });
  };

  if (total > 0) show();
  return (event) => {
    if (event.type === 'waiting') waitingUntil.set(event.id, event.until);
    else waitingUntil.delete(event.id);
    if (event.type === 'finished') {
      done++;
      outcomes.set(event.result.outcome, (outcomes.get(event.result.outcome) ?? 0) + 1);
    }
    show();
  };
}
