import type { VNode } from 'preact';
import { Icon } from './icon.tsx';

interface Props {
  label: string;
  icon?: string;
  /** `icon` shows the label only as a tooltip. */
  appearance?: 'primary' | 'secondary' | 'icon';
  hint?: string;
  disabled?: boolean;
  onClick: () => void;
}

export function Button({ label, icon, appearance = 'secondary', hint, disabled = false, onClick }: Props): VNode {
  const isIcon = appearance === 'icon';
  return (
    <vscode-button
      appearance={appearance}
      // A button that was really disabled, as while its dialog is open, would lose the focus.
      aria-disabled={disabled}
      // Without one, the toolkit names it "Icon Button".
      aria-label={isIcon ? label : undefined}
      title={hint ?? (isIcon ? label : undefined)}
      onClick={disabled ? undefined : onClick}
    >
      {icon && <Icon icon={icon} slot={isIcon ? undefined : 'start'} />}
      {isIcon ? <span class="unseen">{label}</span> : label}
    </vscode-button>
  );
}
