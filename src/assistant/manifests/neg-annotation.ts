import { isJson, type Json } from '../../common/json.ts';
import type { Place, Placed } from '../../files/dumps/section.ts';
import { NEG_ANNOTATION, readNegAnnotation, type AnnotationProblem } from '../../providers/gcp/neg/annotation.ts';
import { titleOf, wasApplied } from '../dump-objects.ts';
import { valueAt } from '../locator.ts';
import { edited, type DocumentProblem, type Fix, type Span } from '../problem.ts';
import { hasPlaceholder, type ManifestFile } from './manifest-file.ts';
import { respell } from './neg-spelling.ts';
import { WrittenString } from './scalar.ts';

const CODE = 'neg-annotation-invalid';
const HEADING = { code: CODE, severity: 'error', docs: { page: 'findings.md', heading: CODE } } as const;
const PATH = ['metadata', 'annotations', NEG_ANNOTATION];
/** A placeholder inside its quotes leaves the rest of the annotation as it is written. */
const NAME_OF_NEG = /"name"\s*:\s*"(?:[^"{]|\{\w+\}|\{\{[^"}]*\}\})*"/g;
const CONSEQUENCE =
  'The NEG controller ignores every change to such a Service, and may delete its NEGs after a restart.';
const REMEDIES: Readonly<Record<AnnotationProblem['cause'], string>> = {
  'not-json': 'Write it as JSON, such as {"exposed_ports": {"80": {}}}.',
  'wrong-type': 'Correct that value.',
  'missing-port': 'Expose one of its ports, not a targetPort, or add the port.',
  'name-with-ingress': 'Remove the name, or "ingress".',
};

export function checkNegAnnotation(object: Placed<Json>, { locator, isPatch }: ManifestFile): DocumentProblem[] {
  const { value: service, place } = object;
  const annotation = service.kind === 'Service' && service.apiVersion === 'v1' ? valueAt(service, ...PATH) : undefined;
  if (annotation === undefined || annotation === null) return [];
  const isLive = wasApplied(object);
  const source = typeof annotation === 'string' ? annotation : JSON.stringify(annotation);
  if (!isLive && hasPlaceholder(source.replace(NAME_OF_NEG, ''))) return [];
  const title = titleOf(service);
  const whole = (): Span | undefined => locator.field(place, PATH)?.value;
  const spanOfWhole = (): Span => whole() ?? locator.span(place, ['metadata', 'name']);
  if (typeof annotation !== 'string') {
    const message = `The NEG annotation of ${title} is not text, so the API server refuses the Service.\nPut it in quotes, as JSON.`;
    return [{ ...HEADING, span: spanOfWhole(), message, fixes: quotingFixes(locator.text, whole(), place) }];
  }

  const listed = valueAt(service, 'spec', 'ports');
  const ports = Array.isArray(listed) ? listed.filter(isJson) : [];
  const numbers = ports.map(({ port }) => Number(port));
  const read = readNegAnnotation(annotation, numbers);
  // A patch adds its ports to those of its base, and a template does not show their numbers.
  const hasSelector = Boolean(valueAt(service, 'spec', 'selector'));
  const showsPorts = (isLive || hasSelector || !isPatch) && ports.length > 0 && numbers.every(Number.isInteger);
  const faults = read.valid ? [] : read.problems.filter(({ cause }) => showsPorts || cause !== 'missing-port');
  if (faults.length === 0) return [];

  const written = WrittenString.at(locator.text, spanOfWhole(), annotation);
  const mayBePatch = !isLive && (isPatch || !hasSelector);
  return faults.map((fault, index) => {
    const key = { start: fault.offset, end: fault.offset + fault.length };
    const span = (fault.path.length > 0 ? written?.spanOf(key) : undefined) ?? spanOfWhole();
    const message = `${title}: ${fault.message}\n${CONSEQUENCE}\n${REMEDIES[fault.cause]}`;
    if (fault.cause !== 'missing-port')
      return { ...HEADING, span, message, fixes: index === 0 ? spellingFixes(annotation, written) : [] };
    const fixes = portFixes(fault, mayBePatch ? ports.filter(targets(fault)) : ports, annotation, written);
    if (!mayBePatch) return { ...HEADING, span, message, fixes };
    const doubt = `${title} exposes port ${fault.path.at(-1) ?? ''}, which this file does not list. ${isPatch ? 'By its name' : 'With no selector'}, it may be a patch.`;
    const advice = 'If it is one, check that its base has the port. If not, expose one of its own.';
    return { ...HEADING, severity: 'info', span, message: `${doubt}\n${advice}`, fixes };
  });
}

function spellingFixes(annotation: string, written: WrittenString | undefined): Fix[] {
  const ofValue = respell(annotation);
  const edits = ofValue && written?.edits(ofValue);
  if (!ofValue || !edits) return [];
  return [{ title: `Change to ${onOneLine(edited(annotation, ofValue))}`, edits, isCertain: true }];
}

/** The mapping stays as it is laid out, which a string of JSON cannot do if it has several lines. */
function quotingFixes(text: string, mapping: Span | undefined, { syntax }: Place): Fix[] {
  const source = mapping ? text.slice(mapping.start, mapping.end) : '';
  const edits = respell(source);
  if (!mapping || !edits || (syntax === 'json' && source.includes('\n'))) return [];
  const json = edited(source, edits);
  if (json.includes("'")) return [];
  const quoted = syntax === 'json' ? JSON.stringify(json) : `'${json}'`;
  return [{ title: `Quote it: ${onOneLine(json)}`, edits: [{ span: mapping, text: quoted }], isCertain: true }];
}

/** The usual mistake is to expose the targetPort. Either way a NEG would move, so the user must choose it. */
function portFixes(
  fault: AnnotationProblem,
  ports: readonly Json[],
  annotation: string,
  written: WrittenString | undefined,
): Fix[] {
  const targeting = ports.filter(targets(fault));
  const [meant, another] = targeting.length > 0 ? targeting : ports;
  const port = String(meant?.port);
  const digits = { start: fault.offset + 1, end: fault.offset + fault.length - 1 };
  const edits = written?.edits([{ span: digits, text: port }]);
  if (!meant || another || !edits || annotation.includes(`"${port}"`)) return [];
  return [
    { title: `Expose the Service's port ${port} instead of ${fault.path.at(-1) ?? ''}`, edits, isCertain: false },
  ];
}

function targets({ path }: AnnotationProblem): (port: Json) => boolean {
  return ({ targetPort }) => targetPort === Number(path.at(-1));
}

function onOneLine(json: string): string {
  return json.trim().replace(/\s+/g, ' ');
}
