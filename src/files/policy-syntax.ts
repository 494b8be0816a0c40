// What is wrong with a policy's YAML, in a user's words and where it was typed. The parser says where it gave up.
import { isCollection, isScalar, visit, type Document, type ErrorCode, type YAMLError } from 'yaml';

export interface SyntaxFault {
  start: number;
  end: number;
  message: string;
}

const INDENTATION = 'This line is not indented like the ones beside it. Line up the fields of an entry, and the dashes';
const NEEDS_COLON = 'This line needs a colon and a space after its key, as in "name: aks-gpu-*"';
const QUOTE_STAR = 'A value that starts with * or & must be quoted, or YAML reads it as an alias';
const NEEDS_QUOTES = 'Put this value in single quotes, since YAML gives some of its characters a meaning';

const MESSAGES: Partial<Record<ErrorCode, string>> = {
  BAD_ALIAS: QUOTE_STAR,
  BAD_DQ_ESCAPE: 'Between double quotes a backslash is an escape. Use single quotes',
  BAD_INDENT: INDENTATION,
  BLOCK_AS_IMPLICIT_KEY: 'A value that holds ": " must be quoted, and each field needs a line of its own',
  DUPLICATE_KEY: 'This key is given twice. Start another entry with "- ", or make its values one list',
  MULTILINE_IMPLICIT_KEY: NEEDS_COLON,
  MULTIPLE_DOCS: 'A policy is one YAML document: remove this "---", and list every entry under one "protect"',
  TAB_AS_INDENT: 'This line is indented with a tab. Use spaces',
  TAG_RESOLVE_FAILED: 'A value that starts with ! must be quoted, and never negates',
};

/** The first fault. Those that follow are mostly its echoes. */
export function syntaxFault(document: Document, text: string): SyntaxFault | undefined {
  // A warning is an unknown tag, as in `name: !gpu-*`, whose value would be lost.
  const errors = [...document.errors, ...document.warnings];
  const [first] = errors;
  if (!first) return aliasFault(document);
  const [start, end] = first.pos;
  // A key that is indented too far is read as the end of the value above it.
  const runOn = errors.find(({ code, pos }) => code === 'MULTILINE_IMPLICIT_KEY' && pos[0] === start);
  if (runOn && first.code === 'BLOCK_AS_IMPLICIT_KEY') {
    return { start: text.lastIndexOf('\n', runOn.pos[1]) + 1, end: runOn.pos[1], message: INDENTATION };
  }
  return unclosedBefore(document, text, end) ?? { start, end, message: messageOf(first) };
}

function messageOf({ code, message }: YAMLError): string {
  if (code !== 'MISSING_CHAR') return MESSAGES[code] ?? NEEDS_QUOTES;
  if (message.includes('indicator')) return INDENTATION;
  return message.startsWith('Implicit') ? NEEDS_COLON : 'A comma, a colon or a space is missing here';
}

/** The innermost quote or bracket that swallowed what follows it. */
function unclosedBefore(document: Document, text: string, offset: number): SyntaxFault | undefined {
  const closers: Record<string, string | undefined> = { '"': '"', "'": "'", '[': ']', '{': '}' };
  let fault: SyntaxFault | undefined;
  visit(document, {
    Node(_, node) {
      const [start = 0, end = 0] = node.range ?? [];
      const closer = isScalar(node) || (isCollection(node) && node.flow) ? closers[text.charAt(start)] : undefined;
      if (!closer || start >= offset || (end > start + 1 && text[end - 1] === closer)) return;
      const indent = isScalar(node) ? '' : ', and indent the lines in between';
      fault = {
        start,
        end: start + 1,
        message: `This ${text.charAt(start)} is not closed. Add its ${closer}${indent}`,
      };
    },
  });
  return fault;
}

function aliasFault(document: Document): SyntaxFault | undefined {
  let fault: SyntaxFault | undefined;
  const anchors = new Set<string | undefined>();
  visit(document, {
    Value: (_, node) => void anchors.add(node.anchor),
    Alias(_, alias) {
      if (anchors.has(alias.source)) return undefined;
      const [start = 0, end = 0] = alias.range ?? [];
      fault = { start, end, message: QUOTE_STAR };
      return visit.BREAK;
    },
  });
  return fault;
}
