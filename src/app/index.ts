// The one API of all faces.

export { allKinds } from './catalog.ts';
export { connect, policiesFor, startSandbox } from './connect/connect.ts';
export type { ConnectOptions, PolicyPlaces } from './connect/connection.ts';
export { listContexts, type ContextInfo } from '../providers/kubernetes/client/kubeconfig.ts';
export type { Prompt } from '../providers/kubernetes/client/exec-plugin.ts';
export { doctor, type DoctorReport } from './doctor.ts';
export { findSweepId, readHistory, streamHistory, sweepIds } from './sweep/history.ts';
export type { History, HistoryPart, HistoryQuery } from '../files/journal-reader.ts';
export * from './lifecycle/index.ts';
export { unknownNamespace, unknownRetiredCluster, unknownSubnet } from './scan/names.ts';
export { writeSnapshot } from './offline/write-snapshot.ts';
export { assertValidOptions, parseDuration } from './connect/options.ts';
export * from './protection.ts';
export { readPlan, writePlan } from '../files/plan-file.ts';
export { reconnectIfPartial } from './connect/reconnect.ts';
export { findResource, matchResources, matchToProtect, narrow, notFound, type Narrowing } from './scan/select.ts';
export type { Scanned, Session } from './scan/scanner.ts';
