import type { ObjectRef } from '../engine/model/finding.ts';
import type { OfTarget } from './messages.ts';
import type { ResourceAddress } from './resource-uri.ts';

/** Scanned resources of one target. */
export interface ResourceSelection extends OfTarget {
  ids: readonly string[];
}

/** The editor commands that a code lens or a code action can run, each with its one argument. */
export interface CommandArguments {
  'flotsam.explain': ResourceSelection;
  'flotsam.dryRun': ResourceSelection;
  'flotsam.delete': ResourceSelection;
  'flotsam.protect': ResourceSelection;
  'flotsam.reveal': ResourceSelection;
  'flotsam.openResource': ResourceAddress & { name?: string };
  'flotsam.repair': OfTarget & { object: ObjectRef };
  /** `claim` names a NodeClaim, or a Node that has none. */
  'flotsam.showTimeline': OfTarget & { claim: string };
}

/** What a diagnostic's code links to. Its one argument is the URL of a heading in the pages that ship with Flotsam. */
export const OPEN_MANUAL = 'flotsam.openManual';
