import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { basename, delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import lockfile from 'proper-lockfile';

const run = promisify(execFile);

const CACHE = fileURLToPath(new URL('../../../.cache/tools', import.meta.url));
const START_LIMIT_MS = 180_000;
const POLL_MS = 100;
const LOG_TAIL_CHARACTERS = 4000;

/** The conda-forge package of each program. */
const PACKAGES = {
  etcd: 'etcd',
  'kube-apiserver': 'kubernetes-server=1.34',
  'kube-controller-manager': 'kubernetes-server=1.34',
  kubectl: 'kubernetes-client=1.34',
  'code-server': 'code-server=4.114',
  moto_server: 'moto=5.1',
  helm: 'kubernetes-helm=4.2',
};
/** conda-forge has no promtool. Debian 12 has it in this package. */
const PROMTOOL_PACKAGE = 'prometheus';
const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome'];

export type Tool = keyof typeof PACKAGES | 'promtool' | 'chromium';
export const TOOLS = [...Object.keys(PACKAGES), 'promtool', 'chromium'] as Tool[];

/** The path of a program: from PATH, or else installed into `.cache/tools`. */
export async function tool(name: Tool): Promise<string> {
  if (name === 'promtool') return onPath(name) ?? join(await fromDebian(PROMTOOL_PACKAGE, name), 'usr', 'bin', name);
  if (name !== 'chromium') return onPath(name) ?? join(await fromConda(PACKAGES[name], name), 'bin', name);
  const browser = BROWSERS.map(onPath).find(Boolean);
  if (!browser) throw new Error('The real suites need chromium on PATH. On Debian: apt-get install chromium');
  return browser;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export interface Daemon {
  stop(): Promise<void>;
}

/** Starts a server and waits until `ready` gives true. If it exits or never gets there, the error holds its last output. */
export async function startDaemon(path: string, args: string[], ready: () => Promise<boolean>): Promise<Daemon> {
  const child = spawn(path, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  const remember = (text: unknown): void => void (output = (output + String(text)).slice(-LOG_TAIL_CHARACTERS));
  child.stdout.on('data', remember);
  child.stderr.on('data', remember);
  child.on('error', remember);

  const kill = (): void => void child.kill('SIGKILL');
  process.once('exit', kill);
  const closed = new Promise((resolve) => child.once('close', resolve));
  const stop = async (): Promise<void> => {
    process.off('exit', kill);
    kill();
    await closed;
  };

  const deadline = Date.now() + START_LIMIT_MS;
  while (!(await ready().catch(() => false))) {
    if (child.exitCode !== null || child.signalCode !== null || Date.now() > deadline) {
      await stop();
      throw new Error(`${basename(path)} did not start. Its last output:\n${output}`);
    }
    await sleep(POLL_MS);
  }
  return { stop };
}

/** Waits until `check` gives true, and names what it waited for if it never does. */
export async function waitUntil(what: string, check: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + START_LIMIT_MS;
  while (!(await check())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}.`);
    await sleep(POLL_MS);
  }
}

function onPath(program: string): string | undefined {
  const file = process.platform === 'win32' ? `${program}.exe` : program;
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, file)).find((path) => existsSync(path));
}

function fromConda(spec: string, program: string): Promise<string> {
  return installOnce(spec.replace(/=.*/, ''), spec, async (prefix) => {
    const words = ['create', '--yes', '--quiet', '-p', prefix, '-c', 'conda-forge', spec];
    await run(installerOf(program, 'micromamba'), words);
  });
}

/** Unpacked and not installed, which needs no root and starts no service. */
function fromDebian(spec: string, program: string): Promise<string> {
  return installOnce(program, spec, async (prefix) => {
    await mkdir(prefix);
    await run(installerOf(program, 'apt-get'), ['download', spec], { cwd: prefix });
    const [archive = ''] = await readdir(prefix);
    await run('dpkg', ['-x', archive, '.'], { cwd: prefix });
    await rm(join(prefix, archive));
    if (!existsSync(join(prefix, 'usr', 'bin', program)))
      throw new Error(`This release's ${spec} package has no ${program}. Run: apt-get install ${program}`);
  });
}

function installerOf(program: string, installer: string): string {
  const path = onPath(installer);
  if (path) return path;
  throw new Error(`${program} is not on PATH. Put it there, or install ${installer}, which then fetches it.`);
}

async function installOnce(folder: string, spec: string, install: (prefix: string) => Promise<void>): Promise<string> {
  const prefix = join(CACHE, folder);
  // Written last, so that an interrupted install is done again.
  const marker = join(prefix, '.installed');
  const isInstalled = async (): Promise<boolean> => (await readFile(marker, 'utf8').catch(() => '')).trim() === spec;
  if (await isInstalled()) return prefix;

  await mkdir(CACHE, { recursive: true });
  const release = await lockfile.lock(CACHE, { stale: 60_000, retries: { retries: 1200, factor: 1, minTimeout: 500 } });
  try {
    if (await isInstalled()) return prefix;
    console.error(`Installing ${spec} into ${prefix}`);
    await rm(prefix, { recursive: true, force: true });
    await install(prefix);
    await writeFile(marker, spec);
    return prefix;
  } finally {
    await release();
  }
}
