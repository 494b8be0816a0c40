import type { Dump } from '../../files/dumps/dump.ts';
import type { Work } from '../../files/dumps/slices.ts';
import { isSnapshot } from '../../files/snapshot-file.ts';
import { MAX_PROBLEMS, type DocumentProblem } from '../problem.ts';
import { checkKarpenterImage } from './karpenter-image.ts';
import type { ManifestFile } from './manifest-file.ts';
import { checkNegAnnotation } from './neg-annotation.ts';
import { checkUnboundedDrain } from './unbounded-drain.ts';

const CHECKS = [checkNegAnnotation, checkUnboundedDrain, checkKarpenterImage];

/** The settings that cause leaks and stuck deletes. Each check needs only the one object. */
export function* checkManifests({ listings }: Dump, file: ManifestFile): Work<DocumentProblem[]> {
  const problems: DocumentProblem[] = [];
  for (const object of listings.filter((listing) => !isSnapshot(listing)).flatMap(({ objects }) => objects)) {
    if (problems.length > MAX_PROBLEMS) break;
    problems.push(...CHECKS.flatMap((check) => check(object, file)));
    yield;
  }
  return problems;
}
