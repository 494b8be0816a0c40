import type { Random } from './random.ts';

/** Each is switched on for about a quarter of the schedules. */
const SWITCHED = [
  'index lag',
  'skipped rows',
  'truncated list',
  'forbidden list',
  'throttling',
  'lost reply',
  'slow read',
  'clock skew',
  'second cluster',
  'wrong scope',
  'address leads to another cluster',
  'second sweeper',
  'crash',
  'crash between two deletes',
  'stopped by the user',
  'slow journal',
  'failing journal',
] as const;

/** Stories bring these about. */
const STAGED = [
  'name reuse',
  'late keep mark',
  'late policy entry',
  'late owner',
  'change between two deletes',
] as const;

export const FAULTS = [...SWITCHED, ...STAGED];

export type Fault = (typeof FAULTS)[number];

const SHARE_OF_SCHEDULES = 0.25;

export class Faults {
  readonly struck = new Set<Fault>();
  private readonly enabled: Set<Fault>;

  constructor(
    private readonly random: Random,
    private readonly trace: ((line: string) => void) | undefined,
  ) {
    this.enabled = new Set(SWITCHED.filter(() => random.chance(SHARE_OF_SCHEDULES)));
  }

  isOn(fault: Fault): boolean {
    return this.enabled.has(fault);
  }

  /** Whether it strikes at this opportunity. */
  strikes(fault: Fault, probability = 1): boolean {
    if (!this.enabled.has(fault) || !this.random.chance(probability)) return false;
    this.note(fault);
    return true;
  }

  note(fault: Fault): void {
    this.struck.add(fault);
    this.trace?.(`fault: ${fault}`);
  }

  stop(): void {
    this.enabled.clear();
  }
}
