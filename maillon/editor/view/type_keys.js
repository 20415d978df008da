// The keys that a scheme's mention types get.

import { plain } from "./dom.js";

/**
 * With Shift, each type is set by the first of its letters that is free. D is for the doubts.
 * @param {string[]} types
 * @returns {[string, string][]}
 */
export function typeKeys(types = []) {
  const taken = new Set("d");
  return types.flatMap((type) => {
    const letter = plain(type)
      .match(/[a-z]/g)
      ?.find((one) => !taken.has(one));
    return letter && taken.add(letter) ? [/** @type {[string, string]} */ ([type, letter])] : [];
  });
}
