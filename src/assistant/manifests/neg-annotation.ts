import { parseDocument } from 'yaml';
import { isJson, type Json } from '../../common/json.ts';
import type { Placed } from '../../files/dumps/section.ts';
import { NEG_ANNOTATION, readNegAnnotation, type AnnotationProblem } from '../../providers/gcp/neg/annotation.ts';
import { valueAt, type Locator } from '../locator.ts';
import type { Fix, DocumentProblem, Span } from '../problem.ts';

const CODE = 'neg-annotation-invalid';
const HEADING = { code: CODE, severity: 'error', docs: { page: 'findings.md', heading: CODE } } as const;
const CONSEQUENCE =
  'The NEG controller ignores every change to such a Service, and may delete its NEGs after a restart.';
const KNOWN_KEYS = ['ingress', 'exposed_ports', 'zones'];

/** `${PORT}`, `$(PORT)`: something will fill it in before it is applied. */
const PLACEHOLDER = /\$[{(]?[A-Za-z_]/;

export function checkNegAnnotation({ value: service, place }: Placed<Json>, locator: Locator): DocumentProblem[] {
  const path = ['metadata', 'annotations', NEG_ANNOTATION];
  const written = service.kind === 'Service' && service.apiVersion === 'v1' ? valueAt(service, ...path) : undefined;
  if (written === undefined || written === null) return [];
  const listed = valueAt(service, 'spec', 'ports');
  const ports = Array.isArray(listed) ? listed.filter(isJson) : [];
  const numbers = ports.map(({ port }) => Number(port));
  // A patch, or a template, does not show all of the Service's ports.
  const showsPorts = ports.length > 0 && numbers.every(Number.isInteger);

  const text = typeof written === 'string' ? written : JSON.stringify(written);
  const annotation = readNegAnnotation(text, numbers);
  const faults = annotation.valid
    ? []
    : annotation.problems.filter(({ cause }) => showsPorts || cause !== 'missing-port');
  if (PLACEHOLDER.test(text) || (faults.length === 0 && typeof written === 'string')) return [];

  const whole = locator.field(place, path)?.value;
  const span = whole ?? locator.span(place, ['metadata', 'name']);
  const rewrite = (title: string): Fix[] => {
    const corrected = whole && correct(text);
    if (!corrected) return [];
    const quoted = place.syntax === 'json' ? JSON.stringify(corrected) : `'${corrected.replaceAll("'", "''")}'`;
    // A block mapping starts on the line below its key, where a quoted string may stand as well.
    return [{ title: `${title}: ${corrected}`, span: whole, text: quoted, isCertain: true }];
  };
  if (typeof written !== 'string') {
    const message = 'An annotation is text, so this value must be quoted. The API server refuses it as it is.';
    return [{ ...HEADING, span, message, fixes: rewrite('Quote it') }];
  }

  return faults.map((fault) => {
    const key = whole && fault.path.length > 0 ? spanInScalar(locator.text, whole, text, fault) : undefined;
    const fixes =
      fault.cause === 'missing-port' ? key && portFixes(fault, ports, text, key, locator.text) : rewrite('Change to');
    return { ...HEADING, span: key ?? span, message: `${fault.message}\n${CONSEQUENCE}`, fixes };
  });
}

/** The annotation that was plainly meant: one with single quotes, bare keys, a last comma or a quoted boolean. */
function correct(text: string): string | undefined {
  const document = parseDocument(text, { logLevel: 'silent' });
  const meant: unknown = document.errors.length === 0 && !text.includes('*') ? document.toJS() : undefined;
  if (!isJson(meant) || !Object.keys(meant).every((key) => KNOWN_KEYS.includes(key))) return undefined;
  const { ingress } = meant;
  const flag = typeof ingress === 'string' && /^(true|false)$/i.test(ingress) ? { ingress: /true/i.test(ingress) } : {};
  const corrected = JSON.stringify({ ...meant, ...flag });
  const result = readNegAnnotation(corrected, []);
  return result.valid || result.problems.every(({ cause }) => cause === 'missing-port') ? corrected : undefined;
}

/** The usual mistake is to expose the targetPort. Failing that, a Service with one port leaves no choice. */
function portFixes(
  fault: AnnotationProblem,
  ports: readonly Json[],
  annotation: string,
  key: Span,
  text: string,
): Fix[] {
  const wrong = fault.path.at(-1) ?? '';
  const targeting = ports.filter(({ targetPort }) => targetPort === Number(wrong));
  const [meant, another] = targeting.length > 0 ? targeting : ports;
  const port = String(meant?.port);
  const start = text.indexOf(wrong, key.start);
  if (!meant || another || annotation.includes(`"${port}"`) || start < 0 || start >= key.end) return [];
  const title = `Expose the Service's port ${port} instead of ${wrong}`;
  return [{ title, span: { start, end: start + wrong.length }, text: port, isCertain: true }];
}

/** Where a part of a string's value is written. Quoting and folding only add characters, and change white space. */
function spanInScalar(
  text: string,
  scalar: Span,
  value: string,
  part: { offset: number; length: number },
): Span | undefined {
  const source = text.slice(0, scalar.end);
  // Past the opening quote, or the header of a block.
  let at = /[|>]/.test(text.charAt(scalar.start)) ? source.indexOf('\n', scalar.start) : scalar.start + 1;
  let start: number | undefined;
  for (let index = 0; index < part.offset + part.length; index++) {
    if (/\s/.test(value.charAt(index))) continue;
    at = source.indexOf(value.charAt(index), at);
    if (at < 0) return undefined;
    if (index === part.offset) start = text[at - 1] === '\\' ? at - 1 : at;
    at++;
  }
  return start === undefined ? undefined : { start, end: at };
}
