import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { capitalised, compareText } from '../../src/common/text.ts';
import type { ResourceRow, ScanHeader } from '../../src/protocol/panel-data.ts';
import { VERDICTS_BY_URGENCY } from '../../src/report/verdicts.ts';
import { Button } from '../controls/button.tsx';
import { Dropdown, type Option } from '../controls/dropdown.tsx';
import { SearchField } from '../controls/search-field.tsx';
import { NO_FILTERS, type Filters } from '../state/choices.ts';
import { useStore } from '../state/use-store.ts';
import { SPARED, SPARED_TITLE } from './filter.ts';

export function FilterBar({ scan, rows }: { scan: ScanHeader; rows: readonly ResourceRow[] }): VNode {
  const store = useStore();
  const { filters } = store.choices;
  const change = (changed: Partial<Filters>): void => store.choose({ filters: { ...filters, ...changed } });
  const { subnets, namespaces } = useMemo(() => placesOf(rows), [rows]);
  const cause = store.data.causes?.find(({ id }) => id === filters.cause);

  const dropdown = (name: keyof Filters, offered: readonly Option[]): VNode | false => {
    const value = filters[name];
    // A filter stays in sight after a sweep has removed the last row that it matched.
    const options =
      value === '' || offered.some(([each]) => each === value) ? offered : [...offered, [value, value] as const];
    return (
      options.length > 0 && (
        <Dropdown
          label={capitalised(name)}
          value={value}
          options={[['', `All ${name}s`], ...options]}
          onChange={(chosen) => change({ [name]: chosen })}
        />
      )
    );
  };

  return (
    <div class="toolbar" role="search">
      <SearchField label="Search resources" value={filters.search} onInput={(search) => change({ search })} />
      {dropdown('verdict', [...VERDICTS_BY_URGENCY.map((each): Option => [each, each]), [SPARED, SPARED_TITLE]])}
      {dropdown(
        'kind',
        scan.kinds.map(({ name, plural }) => [name, capitalised(plural)]),
      )}
      {dropdown('subnet', subnets)}
      {dropdown('namespace', namespaces)}
      {filters.cause !== '' && <span class="tag clip">{cause?.summary ?? 'A cause that is no longer found'}</span>}
      <Button
        label="Clear filters"
        icon="clear-all"
        appearance="icon"
        disabled={Object.values(filters).every((value) => value === '')}
        onClick={() => change(NO_FILTERS)}
      />
    </div>
  );
}

function placesOf(rows: readonly ResourceRow[]): Record<'subnets' | 'namespaces', Option[]> {
  const subnets = new Set<string>();
  const namespaces = new Set<string>();
  for (const { holds, namespace } of rows) {
    for (const { subnet } of holds) subnets.add(subnet);
    if (namespace) namespaces.add(namespace);
  }
  const optionsOf = (names: Set<string>): Option[] => [...names].sort(compareText).map((name) => [name, name]);
  return { subnets: optionsOf(subnets), namespaces: optionsOf(namespaces) };
}
