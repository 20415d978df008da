// What a gesture on an entity has done, in words.

import { ngettext } from "../messages.js";

/** @type {(count: number) => string} */
export const followed = (count) =>
  ngettext("{count} suggestion has followed.", "{count} suggestions have followed.", count);

/** @type {(count: number) => string} */
export const wentElsewhere = (count) =>
  ngettext("{count} suggestion has left it.", "{count} suggestions have left it.", count);

/** @type {(count: number) => string} */
export const heldIn = (count) =>
  ngettext(
    "{count} suggestion has been kept from leaving.",
    "{count} suggestions have been kept from leaving.",
    count,
  );

/** @type {(count: number) => string} */
export const heldBack = (count) =>
  ngettext(
    "{count} suggestion has been kept from following.",
    "{count} suggestions have been kept from following.",
    count,
  );

/** @type {(count: number) => string} */
export const changedElsewhere = (count) =>
  ngettext(
    "Elsewhere, {count} suggestion has changed entity.",
    "Elsewhere, {count} suggestions have changed entity.",
    count,
  );

/** @type {(count: number) => string} */
export const newEntityHas = (count) =>
  ngettext("The new entity has {count} mention.", "The new entity has {count} mentions.", count);

/** @type {(count: number, title: string) => string} */
export const nowHas = (count, title) =>
  ngettext("« {title} » now has {count} mention.", "« {title} » now has {count} mentions.", count, {
    title,
  });

/** @type {(count: number, title: string) => string} */
export const moveAlike = (count, title) =>
  ngettext("Move it too, to « {title} »", "Move them too, to « {title} »", count, { title });

/** @type {(count: number, words: string, title: string) => string} */
export const othersAlike = (count, words, title) =>
  title
    ? ngettext(
        "{count} other « {words} » is still in « {title} ».",
        "{count} other « {words} » are still in « {title} ».",
        count,
        { words, title },
      )
    : ngettext(
        "{count} other « {words} » is in other entities.",
        "{count} other « {words} » are in other entities.",
        count,
        { words },
      );
