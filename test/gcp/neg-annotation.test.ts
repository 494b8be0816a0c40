import { describe, expect, it } from 'vitest';
import { readNegAnnotation } from '../../src/providers/gcp/neg/annotation.ts';

const PORTS = [80, 443];

describe('the NEG annotation', () => {
  it.each([
    ['{"ingress":true}', true, []],
    ['{"exposed_ports":{"80":{},"443":{"name":"tls"}}}', false, [{ port: 80 }, { port: 443, name: 'tls' }]],
    ['{"Ingress":true,"EXPOSED_PORTS":{"80":{"Name":""}}}', true, [{ port: 80 }]],
    ['{"exposed_ports":{"80":{}},"exposed_ports":{"443":null}}', false, [{ port: 80 }, { port: 443 }]],
    ['{"zones":["*"],"later":1,"ingress":null}', false, []],
    ['null', false, []],
  ])('reads %s as the controller does', (text, ingress, exposedPorts) => {
    expect(readNegAnnotation(text, PORTS)).toEqual({ valid: true, ingress, exposedPorts });
  });

  it.each([
    ['', 'not-json', ''],
    ["{'ingress': true}", 'not-json', "{'ingress': true}"],
    ['{"ingress":true,}', 'not-json', '{"ingress":true,}'],
    ['[80]', 'wrong-type', '[80]'],
    ['{"ingress":"true"}', 'wrong-type', '"ingress"'],
    ['{"zones":[1]}', 'wrong-type', '"zones"'],
    ['{"exposed_ports":[80]}', 'wrong-type', '"exposed_ports"'],
    ['{"exposed_ports":{"http":{}}}', 'wrong-type', '"http"'],
    ['{"exposed_ports":{"80":{"name":1}}}', 'wrong-type', '"name"'],
    ['{"exposed_ports":{"80":{},"8080":{}}}', 'missing-port', '"8080"'],
    ['{"exposed_ports":{"80":{"name":"web"}},"ingress":true}', 'name-with-ingress', '"name"'],
  ])('refuses %s and points at the fault', (text, cause, culprit) => {
    const annotation = readNegAnnotation(text, PORTS);
    const problems = annotation.valid ? [] : annotation.problems;
    expect(problems.map(({ cause, offset, length }) => [cause, text.slice(offset, offset + length)])).toEqual([
      [cause, culprit],
    ]);
  });

  it('refuses very deep nesting without overflowing the stack', () => {
    expect(readNegAnnotation('['.repeat(100_000) + ']'.repeat(100_000), PORTS).valid).toBe(false);
  });
});
