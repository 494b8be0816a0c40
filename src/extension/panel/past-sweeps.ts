import { explainError } from '../../common/errors.ts';
import type { History, PastSweep } from '../../engine/sweep/history.ts';
import type { PageRequest } from '../../protocol/panel.ts';
import type { Server } from '../server.ts';
import { pastDetail, pastRow, sweepRow } from './rows.ts';
import type { Tab } from './tab.ts';

/** Each sweep holds the last state of everything that it deleted, so older ones are left to `flotsam history`. */
const MAX_SWEEPS = 100;

/** The journal, sent to the page a level at a time. */
export class PastSweeps {
  history: History | undefined;

  constructor(
    private readonly server: Server,
    private readonly tab: Tab,
  ) {}

  async serve(request: PageRequest & { type: 'loadHistory' | 'loadSweep' | 'loadPastItem' }): Promise<void> {
    if (request.type === 'loadHistory') await this.sendSweeps();
    else if (request.type === 'loadSweep') this.sendItems(request.sweepId);
    else this.sendItem(request.sweepId, request.id);
  }

  private async sendSweeps(): Promise<void> {
    try {
      const { sweeps, unreadable } = (this.history = await this.server.request('flotsam/history', {
        limit: MAX_SWEEPS,
      }));
      this.tab.outbox?.sendValues({ history: { unreadable, isCutShort: sweeps.length >= MAX_SWEEPS } });
      this.tab.outbox?.sendList('sweeps', sweeps, sweepRow);
    } catch (error) {
      this.tab.outbox?.sendValues({ history: { unreadable: [], isCutShort: false, error: explainError(error) } });
    }
  }

  private sendItems(sweepId: string): void {
    this.tab.outbox?.sendValues({ sweepId });
    this.tab.outbox?.sendList('pastRows', this.find(sweepId)?.items ?? [], pastRow);
  }

  private sendItem(sweepId: string, id: string): void {
    const item = this.find(sweepId)?.items.find((each) => each.id === id);
    this.tab.outbox?.sendValues({ pastItem: item ? pastDetail(sweepId, item) : null });
  }

  private find(sweepId: string): PastSweep | undefined {
    return this.history?.sweeps.find(({ id }) => id === sweepId);
  }
}
