/**
 * What to do about something. The sentence is true in every face and stands by itself. Each face renders the action
 * its own way: the terminal as a command aimed at the target, the editor as a button.
 */
export type NextStep = string | { sentence: string; action: Action };

/** Something to know beside a result. */
export type Notice = NextStep;

export type Action =
  | { type: 'doctor' | 'list-resources' | 'history' | 'save-snapshot' | 'save-plan' }
  | { type: 'diagnose' | 'repair'; name: string }
  /** `name` is left out where only the id is unique. `confirm` is the name to type for a `review` resource. */
  | { type: 'delete'; id: string; name?: string; kind?: string; confirm?: string }
  | { type: 'sweep'; kind?: string; namespace?: string; dryRun?: boolean; wait?: boolean }
  | { type: 'kubectl'; words: readonly string[] }
  /** A cloud's own command, quoted by `shell`. It names its scope itself. */
  | { type: 'command'; command: string }
  /** A command connects anew each time that it is run. The editor has to be told. */
  | { type: 'reconnect' }
  /** Do the same again, and wait out graces and reservations. */
  | { type: 'wait' }
  /** Do the same again with these options. `true` leaves the value to the user. */
  | { type: 'set-options'; options: Readonly<Record<string, string | true>> }
  | { type: 'unset-options'; names: readonly string[] };

export function nextStep(sentence: string, action: Action): NextStep {
  return { sentence, action };
}

export function withOptions(sentence: string, ...names: string[]): NextStep {
  return { sentence, action: { type: 'set-options', options: Object.fromEntries(names.map((name) => [name, true])) } };
}

export function withKubectl(sentence: string, ...words: string[]): NextStep {
  return { sentence, action: { type: 'kubectl', words } };
}

export function withCommand(sentence: string, command: string): NextStep {
  return { sentence, action: { type: 'command', command } };
}

/** For evidence and stored files, which outlive the face and the target that an action is for. */
export function sentenceOf(step: NextStep): string;
export function sentenceOf(step: NextStep | undefined): string | undefined;
export function sentenceOf(step: NextStep | undefined): string | undefined {
  return typeof step === 'object' ? step.sentence : step;
}

/** The same step, after another sentence. */
export function after(lead: string, step: NextStep | undefined): NextStep {
  if (typeof step === 'object') return { ...step, sentence: `${lead} ${step.sentence}` };
  return step ? `${lead} ${step}` : lead;
}
