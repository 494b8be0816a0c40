// What sort of text a document is, and so what silence about it would be taken to mean.
import { Lexer } from 'yaml';

/** Only a cluster, a cloud or Flotsam writes these. Where a log line quotes one, a backslash comes before the colon. */
const WRITTEN_BY_A_SERVER = [
  /\b(creationTimestamp|deletionTimestamp|lastTransitionTime|renewTime)"?: *["']?\d{4}-/,
  /\bresourceVersion"?: *["']?\d/,
  /"(provisioningState|selfLink|OwnerId)": *"/,
  /"format": *"flotsam-snapshot"/,
];
const OPENS_ACTION = /\{[{%]/;

/** Runbooks and scripts quote broken things on purpose, so they get hovers only. */
export function isProse(languageId: string): boolean {
  return ['markdown', 'shellscript', 'sh', 'bash', 'zsh'].includes(languageId);
}

/** Whether it shows what exists, however little of it can still be read. An audit log only quotes objects. */
export function isDump(text: string): boolean {
  return WRITTEN_BY_A_SERVER.some((pattern) => pattern.test(text)) && !text.includes('"objectRef"');
}

/**
 * Whether a Go or Jinja action stands where it could add or drop fields. One in a comment or in a value, such as
 * user data, leaves the shape of the manifest as it is written.
 */
export function isTemplate(text: string): boolean {
  if (!OPENS_ACTION.test(text)) return false;
  let isAfterBrace = false;
  for (const token of new Lexer().lex(text)) {
    if (isAfterBrace && /^[{%]/.test(token)) return true;
    // The lexer announces each plain scalar with a control character.
    if (token >= ' ' || /\s/.test(token)) isAfterBrace = token === '{';
  }
  return false;
}

/** A patch says nothing about what it leaves out, and often only its name tells it from a whole object. */
export function isNamedAsPatch(path: string | undefined): boolean {
  return /(?<![a-z])patch(es)?(?![a-z])[^\\/]*([\\/][^\\/]*)?$/i.test(path ?? '');
}
