import type { VNode } from 'preact';
import { SECOND } from '../../src/common/time.ts';
import { formatCountdown } from '../format.ts';
import { useNow } from '../state/use-now.ts';

export function Countdown({ until }: { until: string }): VNode {
  return <span role="timer">{formatCountdown(until, useNow(SECOND))}</span>;
}
