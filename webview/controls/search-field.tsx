import type { VNode } from 'preact';
import { Icon } from './icon.tsx';

interface Props {
  label: string;
  value: string;
  onInput: (value: string) => void;
}

export function SearchField({ label, value, onInput }: Props): VNode {
  return (
    <vscode-text-field
      class="search"
      placeholder={label}
      value={value}
      onInput={({ currentTarget }) => onInput(currentTarget.value)}
      onKeyDown={({ key }) => key === 'Escape' && onInput('')}
    >
      <span class="unseen">{label}</span>
      <Icon icon="search" slot="start" />
    </vscode-text-field>
  );
}
