export { exploreRaces } from '../../lifecycle/races/explore.ts';
export { causeOf, likelyCauses } from './causes.ts';
export { diagnose, diagnoseLogs, type DiagnoseOptions } from './diagnose.ts';
export type { DiagnoseProgress } from './logs.ts';
export { planRepair } from './repair.ts';
