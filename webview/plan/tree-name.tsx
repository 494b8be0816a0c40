import type { VNode } from 'preact';
import { placedName } from '../../src/common/ids.ts';
import type { PlanRow } from '../../src/protocol/panel-plan.ts';
import { plainText } from '../../src/report/escape.ts';

/** A row's name, under that of the row that goes before it. */
export function TreeName({ row }: { row: PlanRow }): VNode {
  const { branches = [] } = row;
  const name = plainText(placedName(row));
  return (
    <span title={name}>
      {branches.map((hasMore, level) => (
        <span
          key={level}
          class={['branch', hasMore && 'goes-on', level === branches.length - 1 && 'own'].filter(Boolean).join(' ')}
        />
      ))}
      {name}
    </span>
  );
}
