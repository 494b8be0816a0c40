import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface Props {
  label: string;
  checked: boolean;
  disabled?: boolean;
  /** In a table row it shows no label and is no tab stop, because Space on the row does its work. */
  inRow?: boolean;
  onChange: (checked: boolean) => void;
}

export function Checkbox({ label, checked, disabled = false, inRow, onChange }: Props): VNode {
  const element = useRef<HTMLElement & { checked: boolean; disabled: boolean }>(null);
  useLayoutEffect(() => {
    if (!inRow) return undefined;
    // The toolkit sets its own tabindex in the next frame.
    const frame = requestAnimationFrame(() => element.current?.setAttribute('tabindex', '-1'));
    return () => cancelAnimationFrame(frame);
  }, [inRow, disabled]);
  return (
    <vscode-checkbox
      ref={element}
      aria-label={label}
      checked={checked}
      disabled={disabled}
      // It also fires when the value is set from here.
      onChange={({ currentTarget }) => currentTarget.checked !== checked && onChange(currentTarget.checked)}
    >
      {/* The toolkit replaces its name with this text, or with "Checkbox", each time that it is put in the page. */}
      <span hidden={inRow}>{label}</span>
    </vscode-checkbox>
  );
}
