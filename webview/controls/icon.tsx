import type { VNode } from 'preact';

export type Tone = 'error' | 'warning' | 'info' | 'good' | 'accent' | 'quiet';

/** A codicon and its colour. Colour never carries a meaning alone. */
export interface Look {
  icon: string;
  tone?: Tone;
}

export function Icon({ icon, tone, slot }: Look & { slot?: string }): VNode {
  return <span class={`codicon codicon-${icon} ${tone ? `tone-${tone}` : ''}`} slot={slot} aria-hidden="true" />;
}
