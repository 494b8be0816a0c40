import { expect, test } from 'vitest';
import type { WatchUpdate } from '../../src/app/index.ts';
import { Page } from '../../src/cli/terminal/page.ts';
import { WatchView } from '../../src/cli/views/watch.ts';
import { isoTime, MINUTE } from '../../src/common/time.ts';
import { emptySandbox, openSession } from '../support/session.ts';

test('a subnet that a gap kept unread is told only if it stays so', async () => {
  const scanned = await (await openSession((await emptySandbox()).env)).scan();
  const view = new WatchView(undefined);
  const subnets = [{ id: 'a', name: 'a', status: 'unknown', error: 'Throttled.', fix: 'Wait.' }];
  const isTold = (minute: number, complete: boolean) => {
    const page = new Page({ width: Infinity, alikeRows: 5, hasColor: false, aim: {} });
    const events = [{ ...scanned.report, type: 'scan', at: isoTime(minute * MINUTE), complete, subnets }];
    view.draw(page, { scanned, diagnosis: scanned.report, events } as unknown as WatchUpdate);
    return page.toString().includes('Cannot read a. Throttled.');
  };
  expect([isTold(0, false), isTold(1, true), isTold(6, true)]).toEqual([false, false, true]);
});
