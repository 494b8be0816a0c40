import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const CLOUDS = ['providers/azure', 'providers/gcp', 'providers/aws'];
const ENGINE = ['engine/model', 'engine/scan', 'engine/sweep'];
const CLUSTER = 'providers/kubernetes';
/** What a face may know the shape of, and never call. */
const RESULTS = [...ENGINE, 'lifecycle'];

/** What each folder may import besides itself and `common`. `types` may be imported with `import type` only. */
const LAYERS = {
  common: { code: [] },
  'engine/model': { code: [] },
  'engine/scan': { code: ['engine/model'] },
  'engine/sweep': { code: ['engine/model', 'engine/scan'] },
  net: { code: [], types: ['engine/model'] },
  [CLUSTER]: { code: [...ENGINE, 'net'] },
  ...Object.fromEntries(CLOUDS.map((cloud) => [cloud, { code: [...ENGINE, 'net', CLUSTER] }])),
  lifecycle: { code: [...ENGINE, CLUSTER] },
  files: { code: ENGINE, types: ['lifecycle'] },
  inventory: { code: [...ENGINE, 'files', CLUSTER, ...CLOUDS] },
  report: { code: ENGINE, types: ['lifecycle'] },
  protocol: { code: ['report'], types: RESULTS },
  assistant: { code: [...ENGINE, CLUSTER, ...CLOUDS, 'lifecycle', 'files', 'inventory', 'report'] },
  app: {
    code: [...ENGINE, 'net', CLUSTER, ...CLOUDS, 'lifecycle', 'files', 'inventory', 'report', 'assistant', 'sandbox'],
    types: ['protocol'],
  },
  server: { code: ['app', 'protocol', 'report'], types: [...RESULTS, 'assistant'] },
  cli: { code: ['app', 'report', 'server'], types: RESULTS },
  extension: { code: ['protocol', 'report'], types: RESULTS },
  webview: { code: ['protocol', 'report'], types: RESULTS },
  sandbox: { code: [] },
};

const SDKS = {
  'providers/azure': ['@azure/*'],
  'providers/gcp': ['google-auth-library'],
  'providers/aws': ['@aws-sdk/*', '@smithy/*'],
  [CLUSTER]: ['@kubernetes/*'],
  extension: ['vscode'],
};

const PURE_LAYERS = ['common', ...ENGINE, 'lifecycle', 'report', 'protocol'];

/** From a sibling, an import leaves out the folder that the two share. */
function pathTo(layer, from) {
  if (from === 'webview') return `/src/${layer}/`;
  const [parent, child] = layer.split('/');
  return `^(\\.\\./)+${child && from.startsWith(`${parent}/`) ? child : layer}/`;
}

function importDirections(layer, { code, types = [] }) {
  const patterns = Object.keys(LAYERS)
    .filter((other) => other !== layer && other !== 'common' && !code.includes(other))
    .map((other) => ({
      regex: pathTo(other, layer),
      allowTypeImports: types.includes(other),
      message: `${layer} must not depend on ${other}. See docs/architecture.md.`,
    }));
  for (const [owner, group] of Object.entries(SDKS)) {
    if (owner !== layer)
      patterns.push({ regex: `^(${group.join('|').replaceAll('*', '.*')})$`, message: `Only src/${owner} uses it.` });
  }
  if (layer !== 'app') {
    patterns.push(
      { regex: '/(kubernetes|azure|gcp|aws)/client/', message: 'Only src/app wires clients.' },
      { regex: '/app/(?!(index|read-only)\\.ts$)', message: 'Faces use app/index.ts, or app/read-only.ts.' },
    );
  }
  if (PURE_LAYERS.includes(layer)) patterns.push({ regex: '^node:', message: `src/${layer} does no I/O.` });
  const files = [layer === 'webview' ? 'webview/**' : `src/${layer}/**`];
  return { files, rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['dist', '.cache', '.vscode-test', 'test/fixtures'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**/*.ts'], extends: [tseslint.configs.recommended] },
  {
    files: ['src/**/*.ts', 'scripts/**/*.ts', 'webview/**/*.{ts,tsx}'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      '@typescript-eslint/no-import-type-side-effects': 'error',
      'max-lines': ['error', { max: 350, skipBlankLines: true, skipComments: true }],
    },
  },
  Object.entries(LAYERS).map(([layer, allowed]) => importDirections(layer, allowed)),
  // The sandbox has folders named like the layers, so only the depth tells an import that leaves it.
  ['*.ts', '*/*.ts', '*/*/*.ts'].map((files, depth) => ({
    files: [`src/sandbox/${files}`],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        { patterns: [{ regex: `^(\\.\\./){${depth + 1}}`, message: 'The sandbox must not depend on what it tests.' }] },
      ],
    },
  })),
  {
    files: PURE_LAYERS.map((layer) => `src/${layer}/**`),
    rules: {
      'no-restricted-properties': ['error', { object: 'Date', property: 'now', message: 'Take the time as input.' }],
      'no-restricted-globals': ['error', 'setTimeout', 'setInterval', 'process', 'fetch'],
    },
  },
  {
    files: ['src/extension/**'],
    ignores: ['src/extension/prompts.ts'],
    rules: {
      'no-restricted-properties': [
        'error',
        ...['showQuickPick', 'showInputBox'].map((property) => ({
          property,
          message: 'Use src/extension/prompts.ts.',
        })),
      ],
    },
  },
  {
    files: ['src/**'],
    ignores: ['src/engine/sweep/door.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: "CallExpression[callee.property.name='sendWrite']",
          message: 'Every write goes through src/engine/sweep/door.ts.',
        },
      ],
    },
  },
);
