import { RESOURCE_SCHEME } from '../protocol/resource-uri.ts';

const LANGUAGES = ['yaml', 'json', 'jsonc', 'jsonl', 'log', 'plaintext', 'markdown', 'shellscript', 'helm'];

/** The documents that the server is told about. */
export const DOCUMENT_SELECTOR = [
  { scheme: RESOURCE_SCHEME },
  ...['file', 'untitled'].flatMap((scheme) => LANGUAGES.map((language) => ({ scheme, language }))),
];
