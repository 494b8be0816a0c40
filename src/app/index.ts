// The one API of all faces.
export * from './read-only.ts';
export { assertUsable, startSandbox } from './connect/connect.ts';
export { parseUntil, policyFilesWithoutTarget, unprotectWithoutTarget, type Terms } from './protection.ts';
export { clusterNameOf, keepConnecting, runRounds } from './schedule.ts';
export { connect, type Session } from './session.ts';
export { newSweepId } from './sweep/apply.ts';
export type { ConnectedTarget } from './targets/connected-target.ts';
export { TargetRegistry } from './targets/registry.ts';

export { Assistant, type Lens, type LensAction, type OpenDocument } from './assistant/assistant.ts';
