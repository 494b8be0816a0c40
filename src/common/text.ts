export function formatNumber(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `1 NIC`, `1,001 NICs`. */
export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatNumber(count)} ${count === 1 ? singular : plural}`;
}

/** `a, b, c and 4 more`. */
export function listed(names: readonly string[], most = 3): string {
  const rest = names.length - most;
  return names.slice(0, most).join(', ') + (rest > 0 ? ` and ${formatNumber(rest)} more` : '');
}

/** `a, b and c`. */
export function joined(names: readonly string[]): string {
  return [names.slice(0, -1).join(', '), ...names.slice(-1)].filter(Boolean).join(' and ');
}

/** Orders by code unit, so that the order is the same in every locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

/** One word of a suggested POSIX shell command. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** A template for such a command, in which each value stays one word. */
export function shell(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw({ raw: parts }, ...values.map(shellWord));
}

/** A flag that is `true` stands alone, and one without a value is left out. */
export function commandLine(
  command: string,
  flags: Record<string, string | number | boolean | null | undefined>,
  rest: readonly string[] = [],
): string {
  const words = Object.entries(flags).flatMap(([flag, value]) =>
    value ? [`--${flag}`, ...(value === true ? [] : [String(value)])] : [],
  );
  return [command, ...[...words, ...rest].map(shellWord)].join(' ');
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Of an id, a URL or a providerID. */
export function lastSegment(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The same but for one wrong, missing or extra character, or two swapped. */
export function isOneEditFrom(typed: string, word: string): boolean {
  let [left, right] = [typed, word];
  while (left && left[0] === right[0]) [left, right] = [left.slice(1), right.slice(1)];
  while (left && left.at(-1) === right.at(-1)) [left, right] = [left.slice(0, -1), right.slice(0, -1)];
  return Math.max(left.length, right.length) === 1 || (left.length === 2 && right === left.slice(1) + left.slice(0, 1));
}
