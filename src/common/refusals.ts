// The server and the extension both check these, and say the same. Each is the arguments of a `UserError`.

export const NOT_CONNECTED = ['input', 'That cluster is no longer connected.', 'Connect to it again.'] as const;

export const SWEEP_RUNNING = [
  'refused',
  'A sweep of that cluster is running.',
  'Wait for it to end, or stop it.',
] as const;

export const UNTRUSTED = [
  'refused',
  'Flotsam uses no credentials in an untrusted workspace.',
  'Trust the workspace to connect. Snapshots and the demo work without that.',
] as const;

export const UNPINNED = [
  'refused',
  'The kube-system namespace could not be read on connecting, so nothing can be deleted.',
  'Once you may get that namespace, connect again.',
] as const;
