import type { ComponentChildren, VNode } from 'preact';
import { Icon } from './icon.tsx';

export function Banner({ tone, children }: { tone: 'error' | 'warning' | 'info'; children: ComponentChildren }): VNode {
  return (
    <div class={`banner banner-${tone}`} role={tone === 'error' ? 'alert' : 'note'}>
      <Icon icon={tone} tone={tone} />
      <div>{children}</div>
    </div>
  );
}
