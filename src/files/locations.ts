import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Environment } from '../common/environment.ts';

/** The policies that apply in a folder, farthest first: its own, and those of every folder above it. */
export function folderPolicyPaths(folder: string): string[] {
  const here = resolve(folder);
  const above = dirname(here) === here ? [] : folderPolicyPaths(dirname(here));
  return [...above, ...withEitherExtension(join(here, '.flotsam.yaml'))];
}

export function withEitherExtension(path: string): string[] {
  return [path, path.replace(/\.yaml$/, '.yml')];
}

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
