import { stringify } from 'yaml';

export interface KubeconfigEntry {
  context: string;
  url: string;
  /** PEM, or empty for plain HTTP. */
  ca: string;
  token: string;
}

/** The first entry is the current context. */
export function kubeconfigText(entries: KubeconfigEntry[]): string {
  return stringify(
    {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': entries[0]?.context,
      contexts: entries.map(({ context }) => ({ name: context, context: { cluster: context, user: context } })),
      clusters: entries.map(({ context, url, ca }) => ({
        name: context,
        cluster: { server: url, 'certificate-authority-data': Buffer.from(ca).toString('base64') || undefined },
      })),
      users: entries.map(({ context, token }) => ({ name: context, user: { token } })),
    },
    { lineWidth: 0 },
  );
}
