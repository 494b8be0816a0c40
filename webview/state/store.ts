import { hostMessage, type Destination, type PageMessage, type PageRequest } from '../../src/protocol/panel.ts';
import { at, forTarget, NO_FILTERS, restoreChoices, toSave, type Choices, type Filters } from './choices.ts';
import { NO_DATA, withMessage, withTicks, type Data } from './data.ts';

/** Everything that the page knows, and its only line to the host. */
export class Store {
  data: Data = NO_DATA;
  choices: Choices;
  /** Set once the host has sent something that this page cannot read. What it shows may then be wrong. */
  isOutOfStep = false;
  onChange?: () => void;

  constructor(private readonly api: ReturnType<typeof acquireVsCodeApi>) {
    this.choices = restoreChoices(api.getState());
  }

  receive(raw: unknown): void {
    const { data: message } = hostMessage.safeParse(raw);
    if (!message) this.isOutOfStep = true;
    else if (message.type === 'navigate') this.save(at(this.choices, message.to));
    else this.take(message);
    if (message?.type === 'target' && message.targetId !== null) this.save(forTarget(this.choices, message.targetId));
    this.onChange?.();
  }

  send(request: PageRequest): void {
    this.api.postMessage({ targetId: this.data.targetId ?? null, request } satisfies PageMessage);
  }

  choose(change: Partial<Choices>): void {
    const hasMoved = change.view !== undefined && change.view !== this.choices.view;
    this.save({ ...this.choices, ...change });
    if (hasMoved) this.send({ type: 'moved' });
  }

  goTo(destination: Destination): void {
    this.choose(at(this.choices, destination));
  }

  showResources(filters: Partial<Filters>): void {
    this.choose({ view: 'resources', filters: { ...NO_FILTERS, ...filters } });
  }

  tick(planId: string, ids: string[], isTicked: boolean): void {
    this.data = withTicks(this.data, ids, isTicked);
    this.send({ type: 'tick', planId, ids, isTicked });
    this.onChange?.();
  }

  private take(message: Parameters<typeof withMessage>[1]): void {
    try {
      this.data = withMessage(this.data, message);
    } catch {
      this.isOutOfStep = true;
    }
  }

  private save(choices: Choices): void {
    this.choices = choices;
    this.api.setState(toSave(choices));
    this.onChange?.();
  }
}
