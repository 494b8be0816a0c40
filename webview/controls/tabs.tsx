import type { ComponentChildren, VNode } from 'preact';
import { formatNumber } from '../../src/common/text.ts';

export interface Tab<Id extends string> {
  id: Id;
  title: string;
  count?: number;
}

interface Props<Id extends string> {
  tabs: readonly Tab<Id>[];
  active: Id;
  /** The active tab's content. */
  children: ComponentChildren;
  onChange: (id: Id) => void;
}

export function Tabs<Id extends string>({ tabs, active, children, onChange }: Props<Id>): VNode {
  return (
    <vscode-panels
      activeid={active}
      onChange={({ currentTarget }) => {
        const tab = tabs.find(({ id }) => id === currentTarget.activeid);
        if (tab && tab.id !== active) onChange(tab.id);
      }}
    >
      {tabs.map(({ id, title, count }) => (
        <vscode-panel-tab key={id} id={id} aria-label={count ? `${title} ${formatNumber(count)}` : title}>
          {title} {count ? <span class="badge">{formatNumber(count)}</span> : null}
        </vscode-panel-tab>
      ))}
      {tabs.map(({ id }) => (
        <vscode-panel-view key={`${id}-view`} id={`${id}-view`}>
          {id === active && children}
        </vscode-panel-view>
      ))}
    </vscode-panels>
  );
}
