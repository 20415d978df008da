// Passages, cut as `glozz_io/text/passages.py` cuts them, since the plugin cannot ask Maillon. One
// table of texts tests both.

/** @import {Layout, Span} from "../state/types.js" */
/** @typedef {{most_words: number, shortest_cut: number, most_turns: number, hinges: string[]}} Rules */

const SENTENCE_END = /(?<!(?<![\p{L}\p{N}])(?:[A-Z]|MM|[DS][rt]))[.!?…][\s»”")\]]*$/u;
const WORD = /\S+(?:\s+[^\p{L}\p{N}_\s«“([—–-]+(?!\S))*/gu;

/**
 * @param {string} text
 * @param {number[]} lineStarts
 * @param {Map<number, string>} speakers By the start of their turns.
 * @param {Rules} rules
 * @param {boolean} cutsAtFirstPause For a document that was begun with such passages.
 * @returns {Layout}
 */
export function layoutOf(text, lineStarts, speakers, rules, cutsAtFirstPause = false) {
  const cuts = [...new Set([0, ...lineStarts, ...speakers.keys(), text.length])];
  cuts.sort((a, b) => a - b);
  /** @type {Layout["passages"]} */
  const passages = [];
  let room = 0;
  cuts.slice(1).forEach((stop, rank) => {
    const speaker = speakers.get(cuts[rank]) ?? null;
    const pieces = sentencesOf(text, cuts[rank], stop).flatMap((words) =>
      shortened(text, words, rules, cutsAtFirstPause),
    );
    pieces.forEach((words, number) => {
      const [start, end] = [words[0][0], words[words.length - 1][1]];
      let passage = passages[passages.length - 1];
      if (words.length > room || (!number && passage.lines.length === rules.most_turns)) {
        passage = { start, end, lines: [] };
        passages.push(passage);
        room = rules.most_words;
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
 * Each is a list of words.
 * @param {string} text
 * @param {number} start
 * @param {number} end
 */
function sentencesOf(text, start, end) {
  /** @type {Span[][]} */
  const sentences = [];
  let before = "";
  for (const { 0: word, index } of text.slice(start, end).matchAll(WORD)) {
    if (!before || (SENTENCE_END.test(before) && !/^\p{Ll}/u.test(word))) sentences.push([]);
    sentences.at(-1)?.push([start + index, start + index + word.length]);
    before = word;
  }
  return sentences;
}

/**
 * A sentence that is too long is cut as late as may be: after a pause, or else before a hinge.
 * @param {string} text
 * @param {Span[]} words
 * @param {Rules} rules
 * @param {boolean} cutsAtFirstPause
 */
function shortened(text, words, { most_words, shortest_cut, hinges }, cutsAtFirstPause) {
  const isPause = (/** @type {number} */ cut) => ",;:".includes(text[words[cut - 1][1] - 1]);
  const isHinge = (/** @type {number} */ cut) => hinges.includes(text.slice(...words[cut]));
  const isInWord = (/** @type {number} */ cut) =>
    /[¬⸗]|[-‐‑\u00ad][^\S\n]*\n/.test(text.slice(words[cut - 1][1] - 1, words[cut][0]));
  const ease = (/** @type {number} */ cut) =>
    2 * Number(isPause(cut)) + Number(isHinge(cut)) - 4 * Number(isInWord(cut));
  const pieces = [];
  for (let start = 0; start < words.length; ) {
    const limit = start + most_words;
    const cuts = [];
    for (let cut = start + shortest_cut; cut <= limit && cut < words.length; cut++) cuts.push(cut);
    let end = limit;
    if (cutsAtFirstPause) end = cuts.slice(1).find(isPause) ?? limit;
    else if (limit < words.length) end = cuts.reduce((a, b) => (ease(b) >= ease(a) ? b : a));
    pieces.push(words.slice(start, end));
    start = end;
  }
  return pieces;
}
