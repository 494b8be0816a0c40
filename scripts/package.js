import { statSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';

const MAX_BYTES = 3e6;
const packagePath = process.argv[2] ?? 'flotsam.vsix';

// Everything is bundled, and the project has no public repository for the README's links to point into.
await createVSIX({ packagePath, dependencies: false, allowMissingRepository: true, rewriteRelativeLinks: false });

const { size } = statSync(packagePath);
if (size > MAX_BYTES) throw new Error(`${packagePath} has ${size} bytes, and the limit is ${MAX_BYTES}.`);
