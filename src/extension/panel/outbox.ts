import { setImmediate } from 'node:timers/promises';
import type { ListPatch } from '../../common/list-patch.ts';
import { CHUNK_ITEMS, chunksOf } from '../../protocol/chunks.ts';
import type { HostMessage, Lists, Values } from '../../protocol/panel.ts';

interface Job {
  list?: keyof Lists;
  /** Nothing is a pause in work that sends nothing. */
  messages: Iterator<HostMessage | undefined>;
}

/** Sends messages to the page in order, and gives way to other extensions between them. */
export class Outbox {
  private jobs: Job[] = [];
  private isDraining = false;

  constructor(private readonly post: (message: HostMessage) => PromiseLike<unknown>) {}

  send(message: HostMessage): void {
    this.add({ messages: [message].values() });
  }

  sendValues(values: Partial<Values>): void {
    this.send({ type: 'values', values });
  }

  /** Each row is made only when its chunk leaves. What is left of an earlier version of the list is dropped. */
  sendList<Name extends keyof Lists, Item>(
    list: Name,
    items: readonly Item[],
    rowOf: (item: Item, index: number) => Lists[Name][number],
  ): void {
    function* chunks(): Generator<HostMessage> {
      for (const chunk of chunksOf(list, items, rowOf)) yield { type: 'chunk', ...chunk };
    }
    this.jobs = this.jobs.filter((job) => job.list !== list);
    this.add({ list, messages: chunks() });
  }

  /** Changes the list as it was last sent. */
  sendPatch<Name extends keyof Lists>(list: Name, patch: ListPatch<Lists[Name][number]>): void {
    this.add({ list, messages: [{ type: 'patch', list, patch } as const].values() });
  }

  /** Does something for each item before the messages that follow leave, a chunk at a time. */
  prepare<Item>(items: readonly Item[], work: (item: Item) => void): void {
    function* pauses(): Generator<undefined> {
      for (let offset = 0; offset < items.length; offset += CHUNK_ITEMS) {
        items.slice(offset, offset + CHUNK_ITEMS).forEach(work);
        yield;
      }
    }
    this.add({ messages: pauses() });
  }

  /** For a page that has gone, or is starting afresh. */
  clear(): void {
    this.jobs = [];
  }

  private add(job: Job): void {
    this.jobs.push(job);
    if (!this.isDraining) void this.drain();
  }

  private async drain(): Promise<void> {
    this.isDraining = true;
    try {
      for (let job = this.jobs[0]; job; job = this.jobs[0]) {
        const next = job.messages.next();
        if (next.done) this.jobs.shift();
        else await Promise.allSettled([next.value && this.post(next.value), setImmediate()]);
      }
    } finally {
      this.isDraining = false;
    }
  }
}
