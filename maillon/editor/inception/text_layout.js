// Words and passages, cut as `glozz_io/text` cuts them. INCEpTION gives a plugin neither.

import { countBefore } from "../state/spans.js";

/** @import {Layout, Span} from "../state/types.js" */

const MOST_WORDS = 60;
const MOST_LINES = 10;
const TOKEN =
  /#|\[[a-z]{1,5}\]|\d+(?:[.,]\d+)+|[\p{L}\p{N}\p{M}]+(?:[-‐‑'’ʼ&\u00ad][\p{L}\p{N}\p{M}]+)*(?:[-‐‑](?!\S)|['’ʼ])?|\.{2,}|-{2,}|\S/gu;
const WHOLE =
  /^(c['’]est-à-dire|rendez-vous|celui-là|par-là|chez-moi|garde-à-vous|aujourd['’]|quelqu['’])$/i;
const ELISION = /^(?:[cdjlmnstyç]|(?:jus|puis|lors|quoi)?qu)['’ʼ]/i;
const ENDING =
  /(?:['’ʼ]|-(?:il|ce|là)|(?<=-)(?:je|tu|ils|elles?|on|nous|vous|moi|toi|lui|leur|les?|la|en|y)-?)$/i;
const HYPHEN_AT_AN_END = /(?<=^-)(?=\p{L})|(?<=\p{L})(?=-$)/u;
const SENTENCE_END = /(?<!\b[A-Z]|\bMM|\b[DS][rt])[.!?…][\s»”")\]]*$/;
const WORD = /\S+(?:\s+[^\p{L}\p{N}\s«“([—–-]+(?!\S))*/gu;

/** @param {string} text */
export function wordsOf(text) {
  /** @type {Span[]} */
  const words = [];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    let start = index;
    for (const { length } of piecesOf(token).flatMap((piece) => piece.split(HYPHEN_AT_AN_END))) {
      words.push([start, start + length]);
      start += length;
    }
  }
  return words;
}

/**
 * @param {string} token
 * @returns {string[]}
 */
function piecesOf(token) {
  if (WHOLE.test(token)) return [token];
  const elided = ELISION.exec(token)?.[0];
  if (elided) return elided === token ? [token] : [elided, ...piecesOf(token.slice(elided.length))];
  if (/.-t-il$/i.test(token))
    return [...piecesOf(token.slice(0, -5)), token.slice(-5, -3), token.slice(-3)];
  const ending = ENDING.exec(token);
  return ending?.index ? [...piecesOf(token.slice(0, ending.index)), ending[0]] : [token];
}

/**
 * @param {string} text
 * @param {number[]} lineStarts
 * @param {Map<number, string>} speakers By the start of their turns.
 * @returns {Layout}
 */
export function layoutOf(text, lineStarts, speakers) {
  const cuts = [...new Set([0, ...lineStarts, ...speakers.keys(), text.length])];
  cuts.sort((a, b) => a - b);
  /** @type {Layout["passages"]} */
  const passages = [];
  let room = 0;
  cuts.slice(1).forEach((stop, rank) => {
    const speaker = speakers.get(cuts[rank]) ?? null;
    sentencesOf(text, cuts[rank], stop).forEach((words, number) => {
      const [start, end] = [words[0][0], words[words.length - 1][1]];
      let passage = passages[passages.length - 1];
      if (words.length > room || (!number && passage.lines.length === MOST_LINES)) {
        passage = { start, end, lines: [] };
        passages.push(passage);
        room = MOST_WORDS;
      }
      const continued = number ? passage.lines.pop() : undefined;
      passage.lines.push({ start: continued?.start ?? start, end, speaker, times: null });
      passage.end = end;
      room -= words.length;
    });
  });
  return { text, passages };
}

/**
 * @param {Layout["passages"]} passages
 * @param {number} offset
 */
export const passageAt = (passages, offset) =>
  Math.max(0, countBefore(passages, ({ start }) => start > offset) - 1);

/**
 * Each is a list of words, and short enough for a passage.
 * @param {string} text
 * @param {number} start
 * @param {number} end
 */
function sentencesOf(text, start, end) {
  /** @type {Span[][]} */
  const sentences = [];
  let before = "";
  for (const { 0: word, index } of text.slice(start, end).matchAll(WORD)) {
    const length = sentences.at(-1)?.length ?? MOST_WORDS;
    const isPause = length > 0.6 * MOST_WORDS && /[,;:]$/.test(before);
    const isNew = SENTENCE_END.test(before) && !/^\p{Ll}/u.test(word);
    if (length === MOST_WORDS || isPause || isNew) sentences.push([]);
    sentences.at(-1)?.push([start + index, start + index + word.length]);
    before = word;
  }
  return sentences;
}
