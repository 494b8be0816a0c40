import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { chromium, type Locator } from 'playwright-core';
import { freePort, tool, waitUntil } from './tools.ts';

const run = promisify(execFile);

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const WAIT_LIMIT_MS = 90_000;
/** A menu ignores clicks for a moment after it opens. */
const MENU_DELAY_MS = 400;
/** VS Code holds a tree's redraw back until 200 ms after the change before it. */
export const REDRAW_DELAY_MS = 500;

const THEMES = {
  light: { name: 'Default Light Modern', class: 'vs' },
  dark: { name: 'Default Dark Modern', class: 'vs-dark' },
  'high-contrast': { name: 'Default High Contrast', class: 'hc-black' },
};
export type Theme = keyof typeof THEMES;

const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.reduceMotion': 'on',
  'chat.disableAIFeatures': true,
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'json.schemaDownload.enable': false,
  'security.workspace.trust.startupPrompt': 'never',
};

export interface WorkbenchOptions {
  /** For the extension and its server, such as a sandbox's `env`. Nothing of the user's is inherited. */
  env?: Record<string, string | undefined>;
  settings?: Record<string, unknown>;
  /** The workspace's files, by name. */
  files?: Record<string, string | Uint8Array>;
  /** False opens the folder in Restricted Mode. */
  trusted?: boolean;
  theme?: Theme;
  viewport?: { width: number; height: number };
  /** A module that exports `run`, for the extension host to run as its tests. */
  suite?: string;
}

export type Workbench = Awaited<ReturnType<typeof startWorkbench>>;

/** Packages the extension, installs it into a fresh code-server, and opens that in Chromium. */
export async function startWorkbench(options: WorkbenchOptions = {}) {
  const home = await mkdtemp(join(tmpdir(), 'flotsam-workbench-'));
  const cleanups: (() => unknown)[] = [() => rm(home, { recursive: true, force: true, maxRetries: 5 })];
  const close = async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };
  try {
    const folder = join(home, 'workspace');
    await mkdir(folder);
    for (const [name, content] of Object.entries(options.files ?? {})) {
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await writeFile(join(folder, name), content);
    }

    const settings = { ...QUIET_SETTINGS, 'workbench.colorTheme': THEMES[options.theme ?? 'dark'].name };
    const configure = async (more: Record<string, unknown>) => {
      const text = JSON.stringify(Object.assign(settings, more));
      // Machine-scoped settings are read from the remote side's own file.
      for (const scope of ['User', 'Machine']) {
        await mkdir(join(home, 'data', scope), { recursive: true });
        await writeFile(join(home, 'data', scope, 'settings.json'), text);
      }
    };
    await configure(options.settings ?? {});

    const server = await startCodeServer(home, options);
    cleanups.push(server.stop);
    const browser = await chromium.launch({
      executablePath: await tool('chromium'),
      args: [
        '--disable-background-networking',
        '--disable-quic',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ],
    });
    cleanups.push(() => browser.close());
    const page = await browser.newPage({
      viewport: options.viewport ?? { width: 1400, height: 900 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    page.setDefaultTimeout(WAIT_LIMIT_MS);

    const query = new URLSearchParams({ folder });
    if (options.suite) {
      const remote = (path: string) => `vscode-remote://${server.host}${path}`;
      const payload = {
        extensionDevelopmentPath: remote(server.extensionPath),
        extensionTestsPath: remote(options.suite),
      };
      query.set('payload', JSON.stringify(Object.entries(payload)));
    }
    await page.goto(`http://${server.host}/?${query}`);
    const ready = () =>
      page
        .getByRole('tab', { name: /^Flotsam/ })
        .first()
        .waitFor();
    if (!options.suite) await ready();

    const quickInput = page.locator('.quick-input-widget');
    const dialog = page.locator('.monaco-dialog-box');
    const sidebar = page.locator('.part.sidebar');
    const quickRow = (label: string) =>
      quickInput
        .locator('.monaco-list-row')
        .filter({ has: page.locator('.label-name').getByText(label, { exact: true }) });

    /** Runs a command by its full title in the palette, such as `Flotsam: Scan`. */
    async function command(title: string) {
      // A webview that is being shown takes the focus, which closes a palette that has just opened.
      await waitUntil(`the palette offers ${title}`, async () => {
        await page.keyboard.press('F1');
        try {
          await quickInput.locator('input').fill(`>${title}`, { timeout: 3000 });
          await quickRow(title).first().click({ trial: true, timeout: 3000 });
          return true;
        } catch {
          return false;
        }
      });
      await quickRow(title).first().click();
    }

    /** What the extension has written to its output channel. */
    async function log() {
      const logs = join(home, 'data', 'logs');
      const paths = (await readdir(logs, { recursive: true })).filter((path) => path.endsWith('Flotsam.log'));
      return (await Promise.all(paths.sort().map((path) => readFile(join(logs, path), 'utf8')))).join('');
    }

    return {
      page,
      /** The workspace's folder. */
      folder,
      /** What the extension sees: give it to the CLI for the same journal and policy. */
      env: server.env,
      /** The process group of code-server and everything that it started. */
      processGroup: server.pid,
      quickInput,
      dialog,
      sidebar,
      webview: page.frameLocator('iframe.webview').frameLocator('#active-frame'),
      command,
      configure,
      log,
      close,
      /** A row of the tree. Its name is its label, a resource's verdict, and its description, joined by commas. */
      row: (name: string | RegExp) => sidebar.getByRole('treeitem', { name }),
      /** Opens a row. VS Code drops a click that crosses a redraw, so it clicks again as a user would. */
      async expand(row: Locator) {
        await waitUntil('the row is open', async () => {
          if ((await row.getAttribute('aria-expanded')) === 'false') await row.click();
          await page.waitForTimeout(REDRAW_DELAY_MS);
          return (await row.getAttribute('aria-expanded')) === 'true';
        });
      },
      /** Waits until the tree is at rest, and from then on counts what a redraw changes in the page. */
      async countRedraws() {
        await sidebar.locator('.monaco-progress-container.active').waitFor({ state: 'detached' });
        await page.waitForTimeout(1000);
        await page.evaluate(`{
          const seen = (window.redraws = []);
          const observer = new MutationObserver((changes) => seen.push(...changes));
          for (const part of document.querySelectorAll('.part.sidebar :is(.monaco-progress-container, .monaco-list-rows)'))
            observer.observe(part, { attributes: true, childList: true, subtree: true });
        }`);
        return () => page.evaluate<number>('window.redraws.length');
      },
      notification: (text: string | RegExp) =>
        page.locator('.notification-list-item').filter({ hasText: text }).first(),
      /** Chooses from an open quick pick, or from the file dialog. */
      pick: (label: string) => quickRow(label).first().click(),
      /** Answers an input box. Not for the file dialog, which overwrites its text once it has listed the folder. */
      async type(text: string) {
        // The palette stays up until its command has asked, and would take the text.
        await waitUntil(
          'the palette has closed',
          async () => !(await quickInput.locator('input').inputValue()).startsWith('>'),
        );
        await quickInput.locator('input').fill(text);
        await page.waitForTimeout(MENU_DELAY_MS);
        await quickInput.locator('input').press('Enter');
      },
      /** Presses a button of the modal dialog. */
      answer: (button: string) => dialog.getByRole('button', { name: button, exact: true }).click(),
      async contextMenu(row: Locator, item: string) {
        await row.click({ button: 'right', position: { x: 100, y: 10 } });
        await page.waitForTimeout(MENU_DELAY_MS);
        await page.getByRole('menuitem', { name: item, exact: true }).click();
      },
      async openFile(name: string) {
        await command('Go to File...');
        await quickInput.locator('input').fill(name);
        await quickRow(basename(name)).first().click();
      },
      /** Connects to a context of the kubeconfig in `env`. */
      async connect(context: string) {
        await command('Flotsam: Connect to Cluster');
        await quickRow(context).first().click();
      },
      /** The environment that reaches the sandbox which Open Demo started last. */
      async demoEnv() {
        const find = async () => [...(await log()).matchAll(/To reach the sandbox of .*: export (.*)/g)].at(-1)?.[1];
        await waitUntil('the demo is logged', async () => (await find()) !== undefined);
        const pairs = [...((await find()) ?? '').matchAll(/(\w+)=(?:'([^']*)'|(\S*))/g)];
        return Object.fromEntries(pairs.map(([, name, quoted, bare]) => [name, quoted ?? bare])) as Record<
          string,
          string
        >;
      },
      async setTheme(theme: Theme) {
        const themed = page.locator(`.monaco-workbench.${THEMES[theme].class}`);
        // VS Code misses a change of its settings file that comes before it has begun to watch that.
        await waitUntil(`the theme is ${theme}`, async () => {
          await configure({ 'workbench.colorTheme': THEMES[theme].name });
          return themed.waitFor({ timeout: 5000 }).then(
            () => true,
            () => false,
          );
        });
      },
      async reload() {
        await page.reload();
        await ready();
      },
      /** Saves a picture in .cache/screenshots, and returns its path. */
      async screenshot(name: string, of: Pick<Locator, 'screenshot'> = page) {
        const path = join(ROOT, '.cache', 'screenshots', `${name}.png`);
        await of.screenshot({ path });
        return path;
      },
    };
  } catch (error) {
    await close();
    throw error;
  }
}

let built: Promise<unknown> | undefined;

async function startCodeServer(home: string, { env: extra, trusted = true }: WorkbenchOptions) {
  const vsix = join(home, 'flotsam.vsix');
  await (built ??= run(process.execPath, ['scripts/build.js'], { cwd: ROOT }));
  await run(process.execPath, ['scripts/package.js', vsix], { cwd: ROOT });

  const program = await tool('code-server');
  const env = {
    // code-server needs its own Node.
    PATH: [dirname(program), process.env.PATH].join(delimiter),
    HOME: home,
    TMPDIR: home,
    XDG_CONFIG_HOME: join(home, 'config'),
    FLOTSAM_STATE_DIR: join(home, 'state'),
    EXTENSIONS_GALLERY: '{}',
    ...extra,
  };
  const extensions = join(home, 'extensions');
  const folders = ['--user-data-dir', join(home, 'data'), '--extensions-dir', extensions];
  await run(program, [...folders, '--install-extension', vsix], { env });
  const installed = (await readdir(extensions)).find((name) => name.startsWith('flotsam.')) ?? '';

  const host = `127.0.0.1:${await freePort()}`;
  const flags = [
    '--auth',
    'none',
    '--bind-addr',
    host,
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-proxy',
  ];
  if (trusted) flags.push('--disable-workspace-trust');
  // Its launcher forks, so it gets a process group of its own to be ended by.
  const child = spawn(program, [...folders, ...flags], { env, detached: true, stdio: 'ignore' });
  await once(child, 'spawn');
  const pid = child.pid as number;
  const stop = () => {
    process.off('exit', stop);
    if (child.exitCode === null) process.kill(-pid, 'SIGKILL');
  };
  process.once('exit', stop);
  await waitUntil('code-server answers', () => {
    if (child.exitCode !== null) throw new Error(`code-server exited with code ${child.exitCode}.`);
    return fetch(`http://${host}/healthz`).then(
      (reply) => reply.ok,
      () => false,
    );
  });
  return { host, env, pid, stop, extensionPath: join(extensions, installed) };
}
