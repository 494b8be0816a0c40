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

/** Counts the language servers that this extension host starts from now on. */
export function watchServers() {
  const children: { spawnargs: string[] }[] = [];
  subscribe('child_process', (message) => children.push((message as { process: { spawnargs: string[] } }).process));
  return () => children.filter(({ spawnargs }) => spawnargs.some((arg) => arg.endsWith('server.js'))).length;
}
