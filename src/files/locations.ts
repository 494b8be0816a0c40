import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../engine/cloud.ts';

export const WORKSPACE_POLICY_NAME = '.flotsam.yaml';

/** Holds the journal and first-seen times. The CLI and the editor share it. */
export function stateFolder(env: Environment): string {
  return env.FLOTSAM_STATE_DIR || platformFolder(env, env.XDG_STATE_HOME, env.LOCALAPPDATA, ['.local', 'state']);
}

/** It does not move with FLOTSAM_STATE_DIR, because it must apply to every run. */
export function userPolicyPath(env: Environment): string {
  return join(platformFolder(env, env.XDG_CONFIG_HOME, env.APPDATA, ['.config']), 'policy.yaml');
}

/** Not env-paths, which reads only this process's environment and adds a suffix. */
function platformFolder(
  env: Environment,
  xdg: string | undefined,
  windows: string | undefined,
  linux: string[],
): string {
  const home = env.HOME || homedir();
  if (xdg) return join(xdg, 'flotsam');
  if (process.platform === 'win32') return join(windows || home, 'flotsam');
  return join(home, ...(process.platform === 'darwin' ? ['Library', 'Application Support'] : linux), 'flotsam');
}
