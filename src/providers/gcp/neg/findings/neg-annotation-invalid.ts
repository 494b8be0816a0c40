import type { Finding } from '../../../../engine/model/finding.ts';
import type { Scan } from '../../../../engine/scan/scan.ts';
import { seenItems } from '../../../../engine/model/source.ts';
import { refTo } from '../../../kubernetes/object.ts';
import { services } from '../../../kubernetes/sources.ts';
import { NEG_ANNOTATION } from '../annotation.ts';
import { annotationOf, qualifiedName } from '../wants.ts';

/** A Service that the NEG controller refuses to process. */
export function negAnnotationInvalid({ facts }: Scan): Finding[] {
  return seenItems(facts.read(services)).flatMap((service): Finding[] => {
    const annotation = annotationOf(service);
    if (annotation?.valid !== false) return [];
    return [
      {
        code: 'neg-annotation-invalid',
        severity: 'error',
        confidence: 'proven',
        object: refTo(services, service),
        summary: `Service ${qualifiedName(service)} has an invalid NEG annotation. ${annotation.problems[0].message}`,
        cause: 'The NEG controller ignores every change to such a Service, and may delete its NEGs after a restart.',
        remedy: `Correct ${NEG_ANNOTATION}. Until then its NEGs are unknown, and no sweep touches them.`,
        evidence: annotation.problems.map(({ message }) => ({
          check: 'Annotation',
          source: services.name,
          found: message,
        })),
      },
    ];
  });
}
