// What terminals, tickets and chat put around data.

export const YAML_KEY = /^\uFEFF?["']?([\w$.@/<-]+)["']? *:(?:\s|$)/;

const TOOL_MESSAGE = /^(warning|error|fatal|note|info)\b[^:]{0,60}:\s|^[IWEF]\d{4} \d\d:/i;
const PROMPT = /^(?:\S.{0,160}?)?[$#%>❯➜] +(?:kubectl|k|oc|az|gcloud|aws|flotsam|cat)\s/;
const FENCE = /^(```|~~~)/;

/** A line that can look like YAML, and is not. */
export function isNoise(line: string): boolean {
  return TOOL_MESSAGE.test(line);
}

/** A line after which new data may start. */
export function isBoundary(line: string): boolean {
  return /^\uFEFF?(---|\.\.\.)(\s|$)/.test(line) || FENCE.test(line) || PROMPT.test(line) || isNoise(line);
}

/** Output that is meant for people, and leaves out most of what the rules need. */
export interface Prose {
  form: 'describe' | 'table';
  tool: 'kubectl' | 'gcloud' | 'az' | 'aws';
}

export function proseOf(line: string): Prose | undefined {
  if (/^Name: {2,}\S/.test(line)) return { form: 'describe', tool: 'kubectl' };
  if (/^NAME\s+(LOCATION|BACKENDS)\s|^NAME: \S/.test(line)) return { form: 'table', tool: 'gcloud' };
  if (/^(NAMESPACE|NAME|LAST SEEN)\s+[A-Z]{2}/.test(line)) return { form: 'table', tool: 'kubectl' };
  if (/^-{4,}( +-{2,})+\s*$/.test(line)) return { form: 'table', tool: 'az' };
  if (/^\|\s+Describe[A-Za-z]+\s+\||^(RESERVATIONS|NETWORKINTERFACES|VOLUMES)\t/.test(line)) {
    return { form: 'table', tool: 'aws' };
  }
  return undefined;
}

/** The resource type that kubectl says the server does not have. */
export function absentTypeIn(line: string): string | undefined {
  return /error: the server doesn't have a resource type "([\w.-]+)"/.exec(line)?.[1];
}

export function isToolError(line: string): boolean {
  return /^(error|fatal)\b[^:]{0,60}:\s|^An error occurred \(|^Unable to connect to the server|Some requests did not succeed/i.test(
    line,
  );
}

/** The resource type that an error of kubectl's is about. */
export function refusedTypeIn(error: string): string | undefined {
  return /cannot list resource "([\w-]+)"/.exec(error)?.[1];
}
