import { addEksMachine, addMachine, makeGke, type Sandbox } from '../../src/sandbox/index.ts';
import { emptySandbox } from './session.ts';

export const CLOUD_SIDES = ['azure', 'gcp', 'aws'] as const;
export type CloudSide = (typeof CLOUD_SIDES)[number];

/** A sandbox whose cluster has one live Node in this cloud. */
export async function clusterIn(side: CloudSide): Promise<Sandbox> {
  const sandbox = await emptySandbox();
  if (side === 'azure') addMachine(sandbox, 'general-alive');
  else if (side === 'aws') addEksMachine(sandbox, 'general-alive');
  else makeGke(sandbox.cluster);
  return sandbox;
}
