// Which resources `--subnet` selects.

import { idKey } from '../../common/ids.ts';
import { lastSegment } from '../../common/text.ts';
import { subnetIdsOf } from '../../engine/model/resource.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { isReleasedKind } from '../../engine/sweep/released-kinds.ts';

/** An upgrade never widens a script, so a kind of the first release goes only by where it holds addresses. */
export function selectingSubnets({ id, kind }: ResourceReport, { judgements }: Scan): string[] {
  const judgement = judgements.get(idKey(id));
  const parts = judgement ? [judgement.resource, ...(judgement.takes ?? [])] : [];
  return parts.filter(({ holds = [] }) => holds.length > 0 || !isReleasedKind(kind)).flatMap(subnetIdsOf);
}

/** A name means every subnet that bears it. A full id, or a URL that ends in it, means that one. */
export function meansSubnet(given: string, id: string): boolean {
  const [text, key] = [idKey(given), idKey(id)];
  return text === key || text === lastSegment(key) || (key.includes('/') && text.endsWith(`/${key}`));
}
