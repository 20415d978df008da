// The keys that a scheme's mention types get.

import { plain } from "../state/text_search.js";

/**
 * With Shift, each type is set by the first of its letters that is free. D, Q and Z have
 * other uses.
 * @param {string[]} types
 * @returns {[string, string][]}
 */
export function typeKeys(types = []) {
  const taken = new Set("dqz");
  return types.flatMap((type) => {
    const letter = plain(type)
      .match(/[a-z]/g)
      ?.find((one) => !taken.has(one));
    return letter && taken.add(letter) ? [/** @type {[string, string]} */ ([type, letter])] : [];
  });
}
