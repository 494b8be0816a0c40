import type { ComponentChildren, VNode } from 'preact';
import { plainText } from '../../src/report/escape.ts';
import { Button } from './button.tsx';

interface Props {
  title: string;
  subtitle: ComponentChildren;
  children: ComponentChildren;
  wide?: boolean;
  onClose: () => void;
}

export function DetailPane({ title, subtitle, children, wide, onClose }: Props): VNode {
  return (
    <section
      class={wide ? 'detail wide' : 'detail'}
      aria-label="Details"
      tabIndex={0}
      onKeyDown={({ key }) => key === 'Escape' && onClose()}
    >
      <div class="detail-title">
        <h2>{plainText(title)}</h2>
        <Button label="Close details" icon="close" appearance="icon" onClick={onClose} />
      </div>
      <div class="detail-subtitle">{subtitle}</div>
      {children}
    </section>
  );
}
