import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import type { Path, Place } from '../files/dumps/section.ts';
import { trimmed, type Span } from './problem.ts';

/** The parser that keeps positions reads about 1 MB a second, and cannot be paused. */
const MAX_LOCATED_YAML_LENGTH = 256 * 1024;

export interface Field {
  /** Left out for an element of a list. */
  key?: Span;
  value: Span;
}

type Tree = (path: Path) => Field | undefined;

/** Finds where an object's fields are written. Only objects that are asked about are parsed for positions. */
export class Locator {
  private readonly trees = new Map<string, Tree>();
  private readonly earlierTrees: ReadonlyMap<string, Tree> | undefined;

  /** `earlier` is that of the document before an edit, which leaves most objects as they were. */
  constructor(
    readonly text: string,
    earlier?: Locator,
  ) {
    this.earlierTrees = earlier?.trees;
  }

  field(place: Place, path: Path): Field | undefined {
    const source = this.text.slice(place.start, place.end);
    const tree =
      this.trees.get(source) ??
      this.earlierTrees?.get(source) ??
      (place.syntax === 'json' ? jsonTree : yamlTree)(source);
    this.trees.set(source, tree);
    const field = tree([...place.path, ...path]);
    const moved = ({ start, end }: Span): Span =>
      trimmed(this.text, { start: place.start + start, end: place.start + end });
    return field && { key: field.key && moved(field.key), value: moved(field.value) };
  }

  /** What to underline for the first of these fields that exists: its value, or its key if the value has several lines. */
  span(place: Place, ...paths: Path[]): Span {
    for (const path of paths) {
      const field = this.field(place, path);
      if (!field) continue;
      const { key, value } = field;
      return key && this.text.slice(key.start, value.end).includes('\n') ? key : value;
    }
    const firstLine = /^\s*.{0,80}/.exec(this.text.slice(place.start, place.start + 200))?.[0] ?? '';
    return trimmed(this.text, { start: place.start, end: place.start + firstLine.length });
  }
}

function jsonTree(source: string): Tree {
  const root = parseTree(source);
  const spanOf = ({ offset, length }: { offset: number; length: number }): Span => ({
    start: offset,
    end: offset + length,
  });
  return (path) => {
    const node = root && findNodeAtLocation(root, [...path]);
    const key = node?.parent?.type === 'property' ? node.parent.children?.[0] : undefined;
    return node && { key: key && spanOf(key), value: spanOf(node) };
  };
}

function yamlTree(source: string): Tree {
  if (source.length > MAX_LOCATED_YAML_LENGTH) return () => undefined;
  const { contents } = parseDocument(source, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  const spanOf = (node: unknown): Span | undefined =>
    isNode(node) && node.range ? { start: node.range[0], end: node.range[1] } : undefined;
  return (path) => {
    let at: { key?: unknown; value: unknown } | undefined = { value: contents };
    for (const step of path) {
      const parent: unknown = at?.value;
      if (isSeq(parent)) at = { value: parent.items[Number(step)] };
      else at = isMap(parent) ? parent.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    }
    const value = spanOf(at?.value);
    return value && { key: spanOf(at?.key), value };
  };
}

/** The value at a path, in data of any shape. */
export function valueAt(root: unknown, ...path: Path): unknown {
  return path.reduce(
    (value, step) => (value instanceof Object ? (value as Record<string, unknown>)[step] : undefined),
    root,
  );
}
