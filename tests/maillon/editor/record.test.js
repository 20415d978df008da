import assert from "node:assert/strict";
import { test } from "node:test";

import { sharesRight } from "../../../maillon/editor/state/record.js";

const count = (right, wrong, missed) => ({ right, false: wrong, missed });

test("nothing is said of a few mentions, however many were false", () => {
  assert.equal(sharesRight(null), null);
  assert.equal(sharesRight({ taught: count(18, 40, 1), untaught: count(19, 90, 0) }), null);
});

test("a missed mention costs as much as a false one", () => {
  const tally = { taught: count(10, 0, 10), untaught: count(20, 20, 0) };
  assert.deepEqual(sharesRight(tally), { taught: 50, untaught: 50 });
});

test("one error is never rounded away", () => {
  const tally = { taught: count(400, 1, 0), untaught: count(400, 0, 0) };
  assert.deepEqual(sharesRight(tally), { taught: 99, untaught: 100 });
});
