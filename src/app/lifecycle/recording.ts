import { dirname } from 'node:path';
import type { Scan } from '../../engine/scan/scan.ts';
import { stateFolder } from '../../files/locations.ts';
import { recordingFolder, type Series } from '../../files/recording-folder.ts';
import { readRecording } from '../../files/recording-reader.ts';
import { LogIndex } from '../../lifecycle/logs/log-index.ts';
import { InstanceTies, unchecked } from '../../lifecycle/recording/instances.ts';
import { Recording, type StoredRecording } from '../../lifecycle/recording/recording.ts';
import type { Connection, Host } from '../connect/connection.ts';

interface Connected {
  connection: Connection;
  host: Host;
}

/** By UID, since one cluster has many context names. A demo's lies with its sandbox, and goes with that. */
export function recordingFolderOf({ connection: { target, live, demo }, host }: Connected): string | undefined {
  const uid = live && target.cluster?.uid;
  return uid ? recordingFolder(demo ? dirname(demo.policyPath) : stateFolder(host.env), uid) : undefined;
}

/** For files, what their snapshot kept. */
export async function storedRecording(
  connected: Connected,
  series?: readonly Series[],
): Promise<StoredRecording | undefined> {
  const folder = recordingFolderOf(connected);
  return folder === undefined ? connected.connection.recorded?.recording : readRecording(folder, series);
}

/** The races alone, which are few enough to read for every scan. Only a diagnosis tells of what cannot be read. */
export async function recordedRaces(connected: Connected): Promise<LogIndex> {
  return new LogIndex(new Set(), new Recording(await storedRecording(connected, ['races'])));
}

/** With the instances that this scan shows, since a watch may have stopped before one appeared. */
export async function recordingFor(connected: Connected, scan: Scan): Promise<Recording> {
  const recording = new Recording(await storedRecording(connected));
  const { live, cloud, clock } = connected.connection;
  if (!live || !cloud?.machines) return recording;
  const context = { recording, scan, catalog: cloud.machines, at: clock.now() };
  const sight = { readAt: scan.now, firstReadAt: context.at };
  for (const each of new InstanceTies().transitions(context, () => sight)) recording.add(unchecked(each));
  return recording;
}
