// What a person may well believe to be a policy, whether or not Flotsam reads it.

const POLICY_PATH = /([\\/]\.flotsam|[\\/]flotsam[\\/]policy)\.ya?ml$/i;
const POLICY_TEXT =
  /(?:^\uFEFF?|^\s*\{(?:[^{}[]*,)?\s*)["']?protect["']? *:(?:\s|#[^\r\n]*[\r\n])*[-[][\s{"']*(?:id|name|tag|namespace|subnet|group|kind|reason|until)["']? *:/m;
/** A policy's first entry comes long before this. */
const SNIFFED_CHARACTERS = 16 * 1024;

export function looksLikePolicy(path: string, text: string): boolean {
  return POLICY_PATH.test(path) || POLICY_TEXT.test(text.slice(0, SNIFFED_CHARACTERS));
}
