import type { Locator } from '../locator.ts';

export interface ManifestFile {
  locator: Locator;
  /** Its name says that it is one. */
  isPatch: boolean;
}

/** `${PORT}`, `$(PORT)`, `{{ .port }}`: something will fill it in before it is applied. */
export function hasPlaceholder(value: string): boolean {
  return /\$[{(]?[A-Za-z_]|\{\{[- ]*[.$\w]|\{%/.test(value);
}
