import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { WatchEvent } from '../../../src/report/watch-documents.ts';
import { waitUntil } from './tools.ts';

/** With when it was read, by `performance.now()`. */
export type Line<Type extends WatchEvent['type'] = WatchEvent['type']> = WatchEvent & { type: Type; readAt: number };

/** What a running `flotsam watch -o json` has printed. */
export class WatchLines {
  readonly all: Line[] = [];
  private stderr = '';

  constructor(private readonly child: ChildProcessWithoutNullStreams) {
    createInterface(child.stdout).on('line', (line) =>
      this.all.push({ ...(JSON.parse(line) as WatchEvent), readAt: performance.now() }),
    );
    child.stderr.on('data', (text) => (this.stderr += String(text)));
  }

  of<Type extends Line['type']>(type: Type): Line<Type>[] {
    return this.all.filter((line): line is Line & Line<Type> => line.type === type);
  }

  /** Waits for a line, which may have come already. */
  async find<Type extends Line['type']>(
    type: Type,
    fits: (line: Line<Type>) => boolean = () => true,
  ): Promise<Line<Type>> {
    const hasEnded = (): boolean => this.child.exitCode !== null || this.child.signalCode !== null;
    await waitUntil(type, () => hasEnded() || this.of(type).some(fits)).catch(() => undefined);
    const found = this.of(type).find(fits);
    if (found) return found;
    const printed = this.all.map(describeLine).join('\n');
    throw new Error(`The watch printed no ${type} for which ${String(fits)}.\n${printed}\n${this.stderr}`);
  }

  proven(code: string, name: string): Promise<Line<'finding'>> {
    return this.find(
      'finding',
      ({ finding }) => finding.code === code && finding.object.name === name && finding.confidence === 'proven',
    );
  }

  verdict(kind: string, name: string, verdict: string): Promise<Line<'verdict'>> {
    return this.find(
      'verdict',
      ({ resource, gone }) => !gone && resource.kind === kind && resource.name === name && resource.verdict === verdict,
    );
  }

  /** Every finding that it raised, and every resource that it called unwanted, each once. */
  get alarms(): string[] {
    const unwanted = this.of('verdict').filter(
      ({ resource, gone }) => !gone && ['orphan', 'review', 'blocked'].includes(resource.verdict),
    );
    return [...new Set([...this.of('finding'), ...unwanted].map(describeLine))].sort();
  }
}

export function describeLine(line: WatchEvent): string {
  switch (line.type) {
    case 'scan':
      return `scan ${line.complete ? 'complete' : 'incomplete'}`;
    case 'gap':
      return `gap ${line.source} ${line.until ? 'closed' : 'open'}: ${line.error}`;
    case 'verdict':
      return `${line.gone ? 'gone' : line.resource.verdict} ${line.resource.kind} ${line.resource.name}`;
    default:
      return `${line.type} ${line.finding.code} ${line.finding.object.name}`;
  }
}
