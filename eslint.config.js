import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const CLOUDS = ['azure', 'gcp', 'aws'];

/** What each folder may import besides itself. `types` may be imported with `import type` only. */
const LAYERS = {
  engine: { code: [] },
  kubernetes: { code: ['engine', 'net'] },
  ...Object.fromEntries(CLOUDS.map((cloud) => [cloud, { code: ['engine', 'net', 'kubernetes'] }])),
  net: { code: ['engine'] },
  lifecycle: { code: ['engine', 'kubernetes'] },
  files: { code: ['engine'], types: ['lifecycle'] },
  assistant: { code: ['engine', 'kubernetes', 'lifecycle', 'files', 'report', ...CLOUDS], types: ['app'] },
  report: { code: ['engine'], types: ['lifecycle', 'app'] },
  app: { code: ['engine', 'net', 'kubernetes', 'lifecycle', 'files', 'sandbox', 'assistant', ...CLOUDS] },
  protocol: { code: ['engine'], types: ['lifecycle', 'app', 'report'] },
  server: { code: ['engine', 'app', 'protocol', 'report'], types: ['lifecycle', 'assistant'] },
  cli: { code: ['engine', 'app', 'report', 'server'], types: ['lifecycle'] },
  extension: { code: ['engine', 'protocol', 'report'], types: ['lifecycle', 'app'] },
  sandbox: { code: [] },
};

const SDKS = {
  azure: ['@azure/*'],
  gcp: ['google-auth-library'],
  aws: ['@aws-sdk/*', '@smithy/*'],
  kubernetes: ['@kubernetes/*'],
  extension: ['vscode'],
};

const PURE_LAYERS = ['engine', 'lifecycle', 'protocol'];

function importDirections(layer, { code, types = [] }) {
  const patterns = Object.keys(LAYERS)
    .filter((other) => other !== layer && !code.includes(other))
    .map((other) => ({
      regex: `^(\\.\\./)+${other}/`,
      allowTypeImports: types.includes(other),
      message: `src/${layer} must not depend on src/${other}. See docs/architecture.md.`,
    }));
  for (const [owner, group] of Object.entries(SDKS)) {
    if (owner !== layer)
      patterns.push({ regex: `^(${group.join('|').replaceAll('*', '.*')})$`, message: `Only src/${owner} uses it.` });
  }
  if (layer !== 'app' && layer !== 'sandbox') {
    patterns.push({
      regex: `^(\\.\\./)+(kubernetes|${CLOUDS.join('|')})/client/`,
      message: 'Only src/app wires clients.',
    });
  }
  if (PURE_LAYERS.includes(layer)) patterns.push({ regex: '^node:', message: `src/${layer} does no I/O.` });
  return { files: [`src/${layer}/**`], rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] } };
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
    files: ['src/**'],
    ignores: ['src/engine/door.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: "CallExpression[callee.property.name='sendWrite']",
          message: 'Every write goes through src/engine/door.ts.',
        },
      ],
    },
  },
);
