import { RESOURCE_SCHEME } from '../protocol/resource-uri.ts';

const LANGUAGES = ['yaml', 'json', 'jsonc', 'jsonl', 'log', 'plaintext', 'markdown', 'shellscript', 'helm'];

/** The documents that the server is told about. */
export const DOCUMENT_SELECTOR = [
  { scheme: RESOURCE_SCHEME },
  // The language of what is pasted into a new tab is only the editor's guess.
  { scheme: 'untitled' },
  ...LANGUAGES.map((language) => ({ scheme: 'file', language })),
];
