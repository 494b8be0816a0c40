export { exploreRaces } from '../../lifecycle/races/explore.ts';
export { causeOf, likelyCauses } from './causes.ts';
export { diagnose, diagnoseLogs, type DiagnoseOptions } from './diagnose.ts';
export { planRepair } from './repair.ts';
