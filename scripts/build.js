import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { thirdPartyNotices } from './notices.js';

const debug = process.argv.includes('--debug');
const shared = {
  bundle: true,
  minify: !debug,
  sourcemap: debug,
  logLevel: 'warning',
  legalComments: 'none',
  metafile: true,
};

/** Bundled CommonJS packages still call `require` for Node's own modules, and some read their own path. */
const COMMONJS_GLOBALS = [
  "import{createRequire as __createRequire}from'node:module';",
  "import{fileURLToPath as __fileURLToPath}from'node:url';",
  'const require=__createRequire(import.meta.url),__filename=__fileURLToPath(import.meta.url),',
  "__dirname=__fileURLToPath(new URL('.',import.meta.url));",
].join('');

const LANGUAGE_CLIENT = 'language-client.cjs';

/** esbuild copies the whole `vscode` API for each file that imports it, which slows activation. */
const importVscodeOnce = {
  name: 'import-vscode-once',
  setup(bundler) {
    bundler.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === 'api' ? { path, external: true } : { path, namespace: 'api' },
    );
    bundler.onLoad({ filter: /^/, namespace: 'api' }, () => ({ contents: "export * from 'vscode';" }));
  },
};

rmSync('dist', { recursive: true, force: true });

const bundles = await Promise.all([
  // Split into chunks, so that a cloud's SDK is loaded only when a target needs it.
  build({
    ...shared,
    entryPoints: { cli: 'src/cli/main.ts', server: 'src/server/main.ts' },
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    platform: 'node',
    target: 'node20',
    format: 'esm',
    splitting: true,
    mainFields: ['module', 'main'],
    banner: { js: COMMONJS_GLOBALS },
  }),
  build({
    ...shared,
    entryPoints: { extension: 'src/extension/main.ts' },
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    plugins: [importVscodeOnce],
    external: [`./${LANGUAGE_CLIENT}`],
    alias: { 'vscode-languageclient/node.js': `./${LANGUAGE_CLIENT}` },
  }),
  // Apart from the extension, because merely compiling it would take much of the activation.
  build({
    ...shared,
    entryPoints: ['vscode-languageclient/node.js'],
    outfile: `dist/${LANGUAGE_CLIENT}`,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    external: ['vscode'],
  }),
  build({
    ...shared,
    entryPoints: { panel: 'webview/main.tsx' },
    outdir: 'dist/webview',
    platform: 'browser',
    target: 'es2022',
    format: 'iife',
    loader: { '.ttf': 'file' },
  }),
]);

writeFileSync('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices(bundles.map(({ metafile }) => metafile)));
