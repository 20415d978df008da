// Tokens, cut as `glozz_io/text/tokeniser.py` cuts them, since INCEpTION gives a plugin none. One
// table of texts tests both.

import { withPlainMarks } from "../state/wordings.js";

/** @import {Span} from "../state/types.js" */

const TOKEN =
  /#|\[[a-z]{1,5}\]|\d+(?:[.,]\d+)+|[\p{L}\p{N}][\p{L}\p{N}\p{Mn}]*(?:[-‐‑'’ʼ‘´`&\u00ad][\p{L}\p{N}][\p{L}\p{N}\p{Mn}]*)*(?:[-‐‑](?!\S)|['’ʼ‘´`])?|\.{2,}|-{2,}|[^\s\p{Cc}\u200b-\u200f]/gu;
const ELISION = /^(?:[cdjlmnstyç]|c\u0327|(?:jus|puis|lors|quoi)?qu)'/i;
const SUFFIX = /(?:-t)?-il$|-(?:ce|là|la\u0300)$/i;
const CLITIC = /(?<=-)(?:je|tu|ils|elles?|on|nous|vous|moi|toi|lui|leur|les?|la|en|y)$/i;
const EDGES = /^([-‐‑](?:t[-‐‑])?(?=\p{L}))?(.*?)((?<=\p{L})[-‐‑])?$/su;

/**
 * @param {string} text
 * @param {{unsplit: string[]}} rules
 */
export function tokensOf(text, { unsplit }) {
  const isWhole = (/** @type {string} */ word) => unsplit.includes(word.normalize().toLowerCase());
  return [...text.matchAll(TOKEN)].flatMap(({ 0: token, index }) =>
    spansOf(index, /[^a-z]/i.test(token) ? piecesOf(withPlainMarks(token), isWhole) : [token]),
  );
}

/**
 * What a selection snaps to. The hyphen of "dit-il" is in a token, and in no mention.
 * @param {string} text
 * @param {Span[]} tokens
 */
export const wordsOf = (text, tokens) =>
  tokens.flatMap((token) => spansOf(token[0], EDGES.exec(text.slice(...token))?.slice(1) ?? []));

/**
 * @param {string} word
 * @param {(word: string) => boolean} isWhole
 * @returns {string[]}
 */
function piecesOf(word, isWhole) {
  if (isWhole(word)) return [word];
  const elided = ELISION.exec(word)?.[0];
  if (elided) return [elided, ...piecesOf(word.slice(elided.length), isWhole)];
  const before = (/** @type {string} */ ending) => piecesOf(word.slice(0, -ending.length), isWhole);
  if (word.endsWith("'")) return [...before("'"), "'"];
  const suffix = SUFFIX.exec(word)?.[0];
  if (suffix) return [...before(suffix), ...suffix.split(/(?=-)/)];
  const clitic = CLITIC.exec(word)?.[0];
  if (!clitic) return [word];
  // The hyphen stays on the verb: "donne-" "le-" "moi".
  const inner = CLITIC.exec(word.slice(0, -clitic.length - 1))?.[0];
  const clitics = inner ? [`${inner}-`, clitic] : [clitic];
  return [...before(clitics.join("")), ...clitics];
}

/**
 * @param {number} start
 * @param {(string | undefined)[]} pieces One after the other.
 * @returns {Span[]}
 */
function spansOf(start, pieces) {
  let end = start;
  return pieces.flatMap((piece) => {
    end += piece?.length ?? 0;
    return piece ? [/** @type {Span} */ ([end - piece.length, end])] : [];
  });
}
