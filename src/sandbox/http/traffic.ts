import { Refusal, type Handler, type Reply, type Request } from './messages.ts';

/** Keeps a demo that stays open for days from growing without bound. */
const MAX_LOGGED_REQUESTS = 100_000;

/** Selects requests: every given field must fit. A string is found anywhere in the text, ignoring case. */
export interface Match {
  method?: string;
  path?: string | RegExp;
  body?: string | RegExp;
  when?: (request: Request) => boolean;
}

export interface FaultMatch extends Match {
  /** Let this many matching requests pass first. */
  skip?: number;
  /** Strike this many times, then stop. Default: for ever. */
  times?: number;
}

export interface Fault {
  /** How often it has struck. */
  readonly hits: number;
  remove(): void;
}

export interface LoggedRequest extends Request {
  receivedAtMs: number;
  /** Absent until the request is answered. */
  status?: number;
}

export type Outcome = Reply | 'hang' | 'drop';
type Hook = (request: Request) => unknown;
type Effect = (request: Request, proceed: () => Promise<Outcome>) => Outcome | Promise<Outcome>;

interface Rule {
  match: FaultMatch;
  effect: Effect;
  seen: number;
  hits: number;
}

/** One server's request log and injected faults. Faults apply in the order in which they were added. */
export class Traffic {
  readonly #log: LoggedRequest[] = [];
  readonly #rules = new Set<Rule>();

  /** `isWrite` tells which of the protocol's requests can change something. */
  constructor(private readonly isWrite: (request: Request) => boolean = (request) => request.method !== 'GET') {}

  requests(match: Match = {}): LoggedRequest[] {
    return this.#log.filter((request) => fits(match, request));
  }

  /** Every request that asked for a change, whether or not it was granted. */
  writes(): LoggedRequest[] {
    return this.#log.filter(this.isWrite);
  }

  clearLog(): void {
    this.#log.length = 0;
  }

  /** Answers with this reply, or bare status, and does not carry the request out. */
  fail(match: FaultMatch, reply: Reply | number = 500): Fault {
    return this.#add(match, () => (typeof reply === 'number' ? { status: reply, body: 'injected failure' } : reply));
  }

  /** Accepts the request, and neither carries it out nor answers. */
  hang(match: FaultMatch): Fault {
    return this.#add(match, () => 'hang');
  }

  /** Carries the request out, then cuts the connection instead of answering. */
  dropReply(match: FaultMatch): Fault {
    return this.#add(match, async (_, proceed): Promise<Outcome> => {
      await proceed();
      return 'drop';
    });
  }

  /** Runs and awaits a hook before the request is carried out. */
  before(match: FaultMatch, hook: Hook): Fault {
    return this.#add(match, async (request, proceed) => {
      await hook(request);
      return proceed();
    });
  }

  /** Runs and awaits a hook once the reply is made, before it is sent. */
  after(match: FaultMatch, hook: Hook): Fault {
    return this.#add(match, async (request, proceed) => {
      const outcome = await proceed();
      await hook(request);
      return outcome;
    });
  }

  /** Removes every fault. */
  heal(): void {
    this.#rules.clear();
  }

  async pass(request: Request, handler: Handler): Promise<Outcome> {
    const logged: LoggedRequest = { ...request, receivedAtMs: Date.now() };
    if (this.#log.push(logged) > MAX_LOGGED_REQUESTS) this.#log.splice(0, MAX_LOGGED_REQUESTS / 2);

    const pending = [...this.#rules];
    const proceed = async (): Promise<Outcome> => {
      for (let rule = pending.shift(); rule; rule = pending.shift()) {
        if (strikes(rule, request)) return rule.effect(request, proceed);
      }
      try {
        return await handler(request);
      } catch (error) {
        if (error instanceof Refusal) return error.reply;
        throw error;
      }
    };
    const outcome = await proceed();
    if (typeof outcome === 'object') logged.status = outcome.status;
    return outcome;
  }

  #add(match: FaultMatch, effect: Effect): Fault {
    const rule = { match, effect, seen: 0, hits: 0 };
    this.#rules.add(rule);
    return {
      get hits() {
        return rule.hits;
      },
      remove: () => void this.#rules.delete(rule),
    };
  }
}

function strikes(rule: Rule, request: Request): boolean {
  const { skip = 0, times = Infinity } = rule.match;
  if (rule.hits >= times || !fits(rule.match, request) || ++rule.seen <= skip) return false;
  rule.hits++;
  return true;
}

function fits({ method, path, body, when }: Match, request: Request): boolean {
  if (method !== undefined && method.toUpperCase() !== request.method) return false;
  return contains(request.path, path) && contains(request.body, body) && (when?.(request) ?? true);
}

function contains(text: string, pattern: string | RegExp | undefined): boolean {
  if (pattern === undefined) return true;
  return typeof pattern === 'string' ? text.toLowerCase().includes(pattern.toLowerCase()) : text.search(pattern) >= 0;
}
