import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { AxeResults } from 'axe-core';
import { waitUntil } from './support/tools.ts';
import type { Workbench } from './support/workbench.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
/** After the palette, VS Code gives a webview its focus back on a timer, which closes a palette that has just opened. */
const REFOCUS_DELAY_MS = 400;

/** The panel's parts, found as a user finds them: by role and name. */
export function panelOf(workbench: Workbench) {
  const { webview } = workbench;
  const tab = (name: string) => webview.getByRole('tab', { name });
  const grid = (name: string) => webview.getByRole('grid', { name, exact: true });
  const frame = async () => {
    const found = await (await webview.locator('body').elementHandle())?.ownerFrame();
    if (!found) throw new Error('The panel is not open.');
    return found;
  };
  /** Opens a dropdown once it has the option, since gaining one closes it. */
  const openAt = async (dropdown: string, name: string) => {
    const control = webview.getByRole('combobox', { name: dropdown });
    const option = control.getByRole('option', { name, exact: true, includeHidden: true });
    await option.waitFor({ state: 'attached' });
    await control.click();
    return option;
  };
  return {
    frame,
    tab,
    grid,
    details: webview.getByRole('region', { name: 'Details' }),
    search: webview.getByRole('textbox', { name: 'Search resources' }),
    button: (name: string | RegExp) => webview.getByRole('button', { name, exact: true }),
    heading: (name: string | RegExp) => webview.getByRole('heading', { name, exact: true }),
    text: (text: string | RegExp) => webview.getByText(text).first(),
    rows: (name: string) => grid(name).locator('[role=row][aria-selected]'),
    row: (name: string, text: string | RegExp) =>
      grid(name).locator('[role=row][aria-selected]').filter({ hasText: text }).first(),
    openAt,
    choose: async (dropdown: string, option: string) => (await openAt(dropdown, option)).click(),
    /** What axe rates serious or critical. */
    async violations() {
      const page = await frame();
      await page.evaluate(`window.axe ? 0 : function () { ${AXE}\n}()`);
      const { violations } = await page.evaluate<AxeResults>('axe.run({ resultTypes: ["violations"] })');
      return violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    },
  };
}

export type Panel = ReturnType<typeof panelOf>;

/** Accepts the name that the save dialog offers. */
export async function saveAsOffered(workbench: Workbench, name: string) {
  const input = workbench.quickInput.locator('input');
  await waitUntil(`the dialog offers ${name}`, async () => (await input.inputValue()).endsWith(name));
  await workbench.quickInput.getByRole('button', { name: 'OK' }).click();
  return join(workbench.folder, name);
}

export async function clearNotifications(workbench: Workbench) {
  await workbench.command('Notifications: Clear All Notifications');
  await workbench.page.waitForTimeout(REFOCUS_DELAY_MS);
}
