// The API for a face that must not be able to change anything. Nothing that it imports can apply a plan.
export { allKinds, allKindsAndRepairs } from './catalog.ts';
export type { Host } from './connect/connection.ts';
export { aimOf, parseDuration } from './connect/options.ts';
export { listContexts } from '../providers/kubernetes/client/kubeconfig.ts';
export type { Prompt } from '../providers/kubernetes/client/exec-plugin.ts';
export type { HistoryQuery } from '../files/journal-reader.ts';
export { exploreRaces } from '../lifecycle/races/explore.ts';
export { diagnoseLogs, type DiagnoseOptions } from './lifecycle/diagnose.ts';
export { connectReadOnly, type ReadOnlySession } from './read-only-session.ts';
export { explain } from './scan/explain.ts';
export { failsGate, type Gate } from './scan/gate.ts';
export type { Narrowing, Scanned } from './scan/scanner.ts';
export { findResource, matchToProtect, notFound } from './scan/select.ts';
export { FILES_HAVE_NO_SUBNETS, onlySubnet } from './subnets/subnets.ts';
export { streamHistoryOfName } from './sweep/find-past.ts';
export { readHistory, readHistoryOf, streamHistory, sweepIds } from './sweep/history.ts';
export { openPlan, type Proposal } from './sweep/proposal.ts';

export { assertClusterConfirmed, assertRetired } from './teardown/teardown.ts';
export { declined, isTargeted, succeeded } from './sweep/outcome.ts';
