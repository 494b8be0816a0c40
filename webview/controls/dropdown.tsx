import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';

export type Option = readonly [value: string, label: string];

interface Props {
  label: string;
  value: string;
  options: readonly Option[];
  onChange: (value: string) => void;
}

export function Dropdown({ label, value, options, onChange }: Props): VNode {
  const element = useRef<HTMLElement & { value: string }>(null);
  useEffect(() => {
    if (element.current && element.current.value !== value) element.current.value = value;
  });
  return (
    <vscode-dropdown
      // The toolkit loses its selection when its options change, so it is made anew.
      key={JSON.stringify(options)}
      ref={element}
      aria-label={label}
      title={label}
      onChange={({ currentTarget }) => currentTarget.value !== value && onChange(currentTarget.value)}
    >
      {options.map(([each, text]) => (
        <vscode-option key={each} value={each} selected={each === value}>
          {text}
        </vscode-option>
      ))}
    </vscode-dropdown>
  );
}
