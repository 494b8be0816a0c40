// Runs inside an extension host.
import { subscribe } from 'node:diagnostics_channel';
import { renameSync, writeFileSync } from 'node:fs';
import * as vscode from 'vscode';

/** Writes what `work` returns or throws where the process that started the editor can read it. */
export async function reporting(work: () => Promise<unknown>): Promise<void> {
  const path = process.env.SUITE_RESULT as string;
  const save = (result: object) => {
    writeFileSync(`${path}.part`, JSON.stringify(result));
    renameSync(`${path}.part`, path);
  };
  try {
    save({ value: await work() });
  } catch (error) {
    save({ error: (error as Error).stack });
    throw error;
  }
}

export function flotsam(): vscode.Extension<unknown> {
  const extension = vscode.extensions.getExtension('flotsam.flotsam');
  if (!extension) throw new Error('The extension is not installed.');
  return extension;
}

/** Counts the language servers and the sockets that this extension host opens from now on. */
export function watchOutside() {
  const children: { spawnargs: string[] }[] = [];
  let sockets = 0;
  subscribe('child_process', (message) => children.push((message as { process: { spawnargs: string[] } }).process));
  subscribe('net.client.socket', () => sockets++);
  return () => ({
    servers: children.filter(({ spawnargs }) => spawnargs.some((arg) => arg.endsWith('server.js'))).length,
    sockets,
  });
}
