import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { edited } from '../../src/assistant/problem.ts';
import { marksOf, squigglesOf } from './in-process.ts';
import { nodePoolWith, serviceWith } from './samples.ts';

const SEEDED = { seed: 14, numRuns: 150 };
const fixesOf = async (text: string) => (await marksOf(text)).flatMap(({ fixes = [] }) => fixes);
const fixed = async (text: string) => edited(text, (await fixesOf(text))[0]?.edits ?? []);

describe('a misspelt NEG annotation', () => {
  it.each([
    [`'{"exposed_ports":{"80":{name:"web-neg"}}}'`, `'{"exposed_ports":{"80":{"name":"web-neg"}}}'`],
    [`{"exposed_ports":{"80":{name:"web-neg"}}} # ours`, `'{"exposed_ports":{"80":{"name":"web-neg"}}}' # ours`],
    [`"{'ingress': True}"`, String.raw`"{\"ingress\": true}"`],
    [`'{“ingress”: "true",}' # ours`, `'{"ingress": true}' # ours`],
    [`| # ours\n      {\n        ingress: true,\n      }`, `| # ours\n      {\n        "ingress": true\n      }`],
    ['{\n      "ingress": true\n      }', `'{\n      "ingress": true\n      }'`],
    ['\n      # ours\n      ingress: true', `\n      # ours\n      '{"ingress": true}'`],
  ])('%j becomes %j', async (written, meant) => {
    expect(await fixesOf(serviceWith(written))).toMatchObject([{ isCertain: true }]);
    expect(await fixed(serviceWith(written))).toBe(serviceWith(meant));
    expect(await marksOf(serviceWith(meant))).toEqual([]);
  });

  it.each([
    ['a key that the controller would ignore', `'{"exposed_ports":{"80":{nmae:"a"}}}'`],
    ['a word that may not be a name', `'{"exposed_ports":{"80":{name:None}}}'`],
    ['a word that is yet to be filled in', `'{"exposed_ports":{"80":{"name":NEG_NAME}}}'`],
    ['a word that may not be true', `'{ingress: yes}'`],
    ['a comment inside it', '{\n      # ours\n      "ingress": true\n      }'],
    ['a block that would be flattened', '\n      ingress: true\n      exposed_ports:\n        "80": {}'],
    ['nothing in it', `''`],
  ])('with %s is marked, and gets no fix', async (_, written) => {
    expect(await marksOf(serviceWith(written))).toMatchObject([{ severity: 'error', fixes: [] }]);
  });

  it('comes out as it would have been typed right, in any quoting and layout', async () => {
    const word = fc.constantFrom('"%"', "'%'", '“%”', '%');
    const gap = fc.constantFrom('', ' ', '\n        ');
    const scalar = fc.constantFrom<(value: string) => string>(
      (value) => `'${value.replaceAll("'", "''")}' # ours`,
      (value) => `"${value.replaceAll('"', '\\"')}" # ours`,
      (value) => `|- # ours\n        ${value}`,
      (value) => `>\n        ${value}`,
    );
    const [words, gaps] = [fc.tuple(word, word, word, word), fc.tuple(gap, gap, gap)];
    const comma = fc.constantFrom('', ',');
    const newline = fc.constantFrom('\n', '\r\n');
    const property = fc.asyncProperty(
      words,
      gaps,
      comma,
      scalar,
      newline,
      async (typed, [a, b, c], last, write, eol) => {
        const service = (quotes: string[], end: string) => {
          const [ports, port, key, name] = ['exposed_ports', '80', 'name', 'n-1'].map((each, at) =>
            quotes[at]!.replace('%', each),
          );
          return serviceWith(write(`{${a}${ports}:${b}{${port}:{${key}:${c}${name}${end}}}${a}}`)).replaceAll(
            '\n',
            eol,
          );
        };
        expect(await fixed(service(typed, last))).toBe(service(Array(4).fill('"%"'), ''));
      },
    );
    await fc.assert(property, SEEDED);
  });
});

describe('an exposed port that the file does not list', () => {
  const whole = serviceWith(`'{"exposed_ports":{"80":{}}}'`, '    - port: 443\n');
  const patch = whole.replace(/ {2}selector:.*\n/, '');

  it('is an error in a whole Service, and Auto Fix never moves its NEG', async () => {
    expect(await marksOf(whole)).toMatchObject([{ severity: 'error', fixes: [{ isCertain: false }] }]);
  });

  it('is only a doubt, with no fix, in what may be a patch', async () => {
    expect(await marksOf(patch)).toMatchObject([{ severity: 'info', fixes: [] }]);
  });

  it.each(['/prod/service-patch.yaml', '/prod/patches/web.yaml'])('is no fault in %s', async (path) => {
    expect([...(await marksOf(patch, { path })), ...(await marksOf(nodePoolWith(), { path }))]).toEqual([]);
  });

  it('is a doubt where only the name says patch, and an error in what a cluster wrote', async () => {
    const path = '/prod/before-patch.yaml';
    expect(await marksOf(whole, { path })).toMatchObject([{ severity: 'info', fixes: [] }]);
    const applied = patch.replace('metadata:\n', 'metadata:\n  uid: 7d1476c6\n');
    expect(await marksOf(applied, { path })).toMatchObject([{ severity: 'error' }]);
  });

  it.each(['web-${ENV}', '{{ .Release.Name }}'])('is an error beside a NEG named %s', async (name) => {
    const named = serviceWith(`'{"exposed_ports":{"80":{"name":"${name}"}}}'`, '    - port: 443\n');
    expect(await marksOf(named)).toMatchObject([{ severity: 'error' }]);
  });

  it.each(['{"${PORT}":{}}', '{"80":{"name":"{{ include "name" . }}"}}'])('cannot be told from %s', async (ports) => {
    expect(await marksOf(serviceWith(`'{"exposed_ports":${ports}}'`, '    - port: 443\n'))).toEqual([]);
  });

  it.each(['/prod/dispatcher.yaml', '/patches/prod/web.yaml'])('is one in %s', async (path) => {
    expect(await marksOf(whole, { path })).toMatchObject([{ severity: 'error' }]);
  });
});

it('adds a grace period as one line, between no comment and its key', async () => {
  const comment = fc.constantFrom('', ' # beside');
  const above = fc.constantFrom('', '      # above\n', '\n# above\n');
  const keys = fc.shuffledSubarray(['nodeClassRef:%\n        name: a', 'expireAfter: 1h%', 'taints: []%'], {
    minLength: 3,
  });
  const newline = fc.constantFrom('\n', '\r\n');
  const property = fc.asyncProperty(keys, comment, above, newline, async (order, beside, before, eol) => {
    const pool = (added: string) =>
      `apiVersion: karpenter.sh/v1\nkind: NodePool\nspec:\n  template:\n    spec:${beside}\n${added}${order
        .map((key) => `${before}      ${key.replace('%', beside)}\n`)
        .join('')}`.replaceAll('\n', eol);
    expect(await fixed(pool(''))).toBe(pool('      terminationGracePeriod: 24h\n'));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 40 });
});

it.each([
  '{ # ours\n      expireAfter: 1h, nodeClassRef: {name: a}\n      }',
  '{ expireAfter: 1h,\n      nodeClassRef: {name: a} }',
  '&shared\n      nodeClassRef: {name: a}',
])('adds a grace period to %j', async (spec) => {
  const text = `apiVersion: karpenter.sh/v1\nkind: NodePool\nspec:\n  template:\n    spec: ${spec}\n`;
  expect(parse(await fixed(text)).spec.template.spec).toEqual({
    ...parse(text).spec.template.spec,
    terminationGracePeriod: '24h',
  });
});

describe('a misspelt key of a policy', () => {
  const marks = (entry: string) => marksOf(`protect:\n  - ${entry}\n`, { path: '/repo/.flotsam.yaml' }, ['/repo']);

  it('is changed inside its quotes', async () => {
    expect(await marks('"namespaces": a')).toMatchObject([{ fixes: [{ edits: [{ text: '"namespace"' }] }] }]);
  });

  it('is not changed to a key that the entry has', async () => {
    expect(await marks('name: a\n    names: b')).toMatchObject([
      { message: expect.stringContaining('Add its value to the "name"'), fixes: [] },
    ]);
  });
});

describe('two braces', () => {
  const userData = (script: string) =>
    `---\napiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata:\n  name: default\nspec:\n${script}`;
  it.each([
    ['a comment', `# Was {{ .Values.expiry }} in the chart\n${nodePoolWith()}`],
    ['a comment beside a value', nodePoolWith('      expireAfter: 168h # {% if %}\n')],
    ['user data', nodePoolWith() + userData('  userData: |\n    {{ ds.meta_data.hostname }}\n    {% if a %}\n')],
    ['a quoted value', nodePoolWith() + userData('  userData: "docker ps --format {{.ID}}"\n')],
  ])('in %s make no template of a manifest', async (_, text) => {
    expect(await squigglesOf(text)).toEqual([['unbounded-drain', '168h']]);
  });

  it.each([
    ['a Jinja block', nodePoolWith('      {% include "drain.yaml" %}\n')],
    ['an action below user data', nodePoolWith('      note: |\n        a\n{{ toYaml .Values.spec }}\n')],
    ['an expiry that is filled in', nodePoolWith('      expireAfter: "{{ .Values.expiry }}"\n')],
  ])('in %s leave the setting unknown', async (_, text) => {
    expect(await marksOf(text)).toEqual([]);
  });

  it('that are doubled by mistake in an annotation are marked', async () => {
    expect(await marksOf(serviceWith(`'{{"ingress": true}}'`))).toMatchObject([{ severity: 'error' }]);
  });
});
