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
  // Options go by their place, so that an open list stays open when only a value changes, as a target's does on connecting.
  const place = String(options.findIndex(([each]) => each === value));
  useEffect(() => {
    if (element.current && element.current.value !== place) element.current.value = place;
  });
  const choose = (chosenPlace: string): void => {
    const [chosen] = options.find((_, index) => String(index) === chosenPlace) ?? [value];
    if (chosen !== value) onChange(chosen);
  };
  return (
    <vscode-dropdown
      // The toolkit loses its selection when its options change, so it is made anew.
      key={JSON.stringify(options.map(([, text]) => text))}
      ref={element}
      aria-label={label}
      title={label}
      onChange={({ currentTarget }) => choose(currentTarget.value)}
    >
      {options.map(([each, text], index) => (
        <vscode-option key={index} value={String(index)} selected={each === value}>
          {text}
        </vscode-option>
      ))}
    </vscode-dropdown>
  );
}
