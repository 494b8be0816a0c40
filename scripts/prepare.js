// Builds the package when npm installs or packs it. For a global install, npm leaves out the build's dependencies.
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/esbuild')) {
  const { npm_config_global: isGlobal, npm_config_install_links: isCopied } = process.env;
  if (isGlobal === 'true' && isCopied !== 'true') {
    console.error('Add --install-links: without it, npm links the command to a clone that it then removes.');
    process.exit(1);
  }
  await import('./ensure-installed.js');
}
await import('./build.js');
