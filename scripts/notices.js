import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const NOTICE_FILE = /^(licen[cs]e|copying|notice)/i;
const RULE = '-'.repeat(80);

/** The licences of every package that has bytes in one of the bundles. */
export function thirdPartyNotices(metafiles) {
  const bundled = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0);
  const folders = new Set(bundled.flatMap(([path]) => packageFolderOf(path) ?? []));
  const notices = new Set([...folders].map(noticeOf).sort());
  return ['Flotsam includes the following packages.', ...notices].join(`\n\n${RULE}\n`) + '\n';
}

/** Packages nest, so the last `node_modules` of a path is the one that counts. */
function packageFolderOf(path) {
  return /^(?:[a-z-]{2,}:)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//.exec(path)?.[1];
}

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  if (texts.length === 0 && !license) throw new Error(`${name} is bundled and states no licence.`);
  return [`${name} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n');
}
