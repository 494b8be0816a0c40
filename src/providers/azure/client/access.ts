import * as z from 'zod';
import { lastSegment, shellWord } from '../../../common/text.ts';
import type { AccessCheck } from '../../../engine/model/access.ts';
import { sourcesOf, type Kind } from '../../../engine/model/kind.ts';
import type { ArmSource } from '../descriptors/descriptor.ts';
import { resourceGroups } from '../descriptors/resource-group.ts';
import { AZURE_SIDE, groupId, parseArmId, sameName } from '../id.ts';
import type { AzureScope } from '../scope.ts';
import type { Arm } from './arm.ts';
import { DENY_FIX } from './outcomes.ts';
import { unread, type Unread } from './reply.ts';
import { claimsOf } from './tokens.ts';

/** Stands for every principal in a deny assignment. */
const EVERYONE = '00000000-0000-0000-0000-000000000000';
const SNAPSHOT_ACTIONS = ['snapshots/write', 'snapshots/read', 'disks/beginGetAccess/action'].map(
  (action) => `Microsoft.Compute/${action}`,
);

const actions = z.string().array().nullish();
const permissionSchema = z.object({ actions, notActions: actions });
const principals = z.object({ id: z.string(), type: z.string().nullish() }).array().nullish();
const lockSchema = z.object({ id: z.string(), name: z.string(), properties: z.object({ level: z.string() }) });
const denialSchema = z.object({
  id: z.string(),
  properties: z.object({
    denyAssignmentName: z.string().nullish(),
    doNotApplyToChildScopes: z.boolean().nullish(),
    permissions: permissionSchema.array(),
    principals,
    excludePrincipals: principals,
  }),
});

type Permission = z.output<typeof permissionSchema>;
type Denial = z.output<typeof denialSchema>;
type Finding = Pick<AccessCheck, 'status' | 'found' | 'fix'>;

interface Rights {
  scope: AzureScope;
  /** The user's object id, if the token shows it. */
  principal?: string;
  permissions: Permission[] | Unread;
  locks: z.output<typeof lockSchema>[] | Unread;
  denials: Denial[] | Unread;
}

/** Asks Azure what the user may do in the bound group, and what would stop a delete even so. */
export async function checkAccess(
  arm: Arm,
  scope: AzureScope,
  kinds: readonly Kind[],
  signal?: AbortSignal,
): Promise<AccessCheck[]> {
  const base = `${groupId(scope.account, encodeURIComponent(scope.group))}/providers/Microsoft.Authorization`;
  const list = async <T>(path: string, schema: z.ZodType<T>): Promise<T[] | Unread> => {
    const all: T[] = [];
    try {
      for await (const { rows } of arm.pages(arm.sdk.url(`${base}/${path}`), { signal }))
        all.push(...schema.array().parse(rows));
      return all;
    } catch (error) {
      return unread(error);
    }
  };
  const [permissions, locks, denials] = await Promise.all([
    list('permissions?api-version=2022-04-01', permissionSchema),
    list('locks?api-version=2020-05-01', lockSchema),
    list('denyAssignments?api-version=2022-04-01', denialSchema),
  ]);
  const rights = { scope, principal: claimsOf(arm.tokens.current ?? '').oid, permissions, locks, denials };

  const sources = sourcesOf(kinds).filter(
    (source) => source.side === AZURE_SIDE && source !== resourceGroups,
  ) as ArmSource[];
  const ownKinds = kinds.filter((kind) => kind.candidates.side === AZURE_SIDE && !kind.isReportOnly);
  return [
    ...sources.map(({ plural, type }) => ({ check: `Read ${plural}`, ...checkActions([`${type}/read`], rights) })),
    ...ownKinds.map((kind) => ({
      check: `Delete ${kind.plural}`,
      deletes: kind.name,
      ...checkDelete((kind.candidates as ArmSource).type, rights),
    })),
    ...ownKinds.flatMap((kind) =>
      kind.canBackUp ? [{ check: `Snapshot ${kind.plural}`, ...checkActions(SNAPSHOT_ACTIONS, rights) }] : [],
    ),
    ...Object.entries({ locks, 'deny assignments': denials }).flatMap(([name, found]) =>
      Array.isArray(found) || !Array.isArray(permissions) ? [] : [{ check: `Read ${name}`, ...untold(found) }],
    ),
  ].map((check) => ({ side: AZURE_SIDE, ...check }));
}

function checkDelete(type: string, rights: Rights): Finding {
  const allowed = checkActions([`${type}/delete`], rights);
  if (allowed.status === 'denied' || !Array.isArray(rights.locks)) return allowed;
  const locks = rights.locks.filter((lock) => !sameName(lock.properties.level, 'NotSpecified'));
  const wide = locks.find((lock) => lockedType(lock.id) === undefined);
  const lock = wide ?? locks.find((each) => sameName(lockedType(each.id), type));
  if (!lock) return allowed;
  const fix = `If it is no longer wanted, run: az lock delete --ids ${shellWord(lock.id)}`;
  const heading = `The ${lock.properties.level} lock ${lock.name}`;
  if (wide) return { status: 'denied', found: `${heading} covers the whole resource group.`, fix };
  return { ...allowed, found: `${allowed.found} ${heading} covers ${parseArmId(lock.id)?.name ?? ''} alone.` };
}

/** The type of the one resource that a lock or a deny assignment is set on. Nothing if it is set on the group or above. */
function lockedType(id: string): string | undefined {
  const address = parseArmId(id);
  return address?.isChild ? address.type : undefined;
}

function checkActions(needed: readonly string[], rights: Rights): Finding {
  const { permissions, denials, scope } = rights;
  const denial = (Array.isArray(denials) ? denials : []).find(
    (each) => needed.some((action) => grants(each.properties.permissions, action)) && reaches(each, rights) !== 'no',
  );
  const denialName = denial && (denial.properties.denyAssignmentName ?? lastSegment(denial.id));
  if (denial && reaches(denial, rights) === 'yes') {
    return { status: 'denied', found: `The deny assignment ${denialName ?? ''} forbids it.`, fix: DENY_FIX };
  }
  if (!Array.isArray(permissions)) return untold(permissions);

  const missing = needed.filter((action) => !grants(permissions, action));
  if (missing.length > 0) {
    const role = missing.every((action) => action.endsWith('/read')) ? 'Flotsam Scanner' : 'Flotsam Sweeper';
    const fix = `Have the ${role} role (deploy/azure) assigned on ${groupId(scope.account, scope.group)}.`;
    return { status: 'denied', found: `No role of yours allows ${missing.join(', ')}.`, fix };
  }
  if (denial)
    return { status: 'unknown', found: `The deny assignment ${denialName ?? ''} may apply to you.`, fix: DENY_FIX };
  return { status: 'ok', found: `A role allows ${needed.join(', ')}.` };
}

/** A token does not show which groups the user is in, so a deny assignment that turns on one is a `maybe`. */
function reaches({ id, properties }: Denial, { principal }: Rights): 'yes' | 'no' | 'maybe' {
  const { principals: named = [], excludePrincipals: excluded = [], doNotApplyToChildScopes } = properties;
  if (doNotApplyToChildScopes || lockedType(id) || excluded?.some((each) => sameName(each.id, principal))) return 'no';
  const hasGroup = (all: typeof named): boolean => all?.some((each) => sameName(each.type, 'Group')) ?? false;
  if (named?.some((each) => each.id === EVERYONE || sameName(each.id, principal)))
    return hasGroup(excluded) ? 'maybe' : 'yes';
  return hasGroup(named) || principal === undefined ? 'maybe' : 'no';
}

function grants(permissions: readonly Permission[], action: string): boolean {
  const matches = (pattern: string): boolean =>
    new RegExp(`^${pattern.replace(/[^\w/*]/g, '\\$&').replace(/\*+/g, '.*')}$`, 'i').test(action);
  return permissions.some((each) => each.actions?.some(matches) && !each.notActions?.some(matches));
}

function untold({ error, fix }: Unread): Finding {
  return { status: 'unknown', found: error, fix };
}
