// Entities that may well be two, since they hold two people's names.

import { inTextOrder } from "./spans.js";

/** @import {AnnotatedDocument} from "./annotated_document.js" */
/** @import {Group, Name} from "./wordings.js" */

/**
 * A name that is out of place in an entity, and the entity of that name, if there is just one.
 * @typedef {{entity: string, group: Group, home: string | null}} Split
 */

/**
 * Those that would mend most mentions come first. None goes against what a person has decided.
 * @param {AnnotatedDocument} doc
 * @returns {Split[]}
 */
export function likelySplits(doc) {
  const { wordings } = doc;
  const namesIn = new Map(
    [...doc.entities].map(([entity, mentions]) => {
      const named = [...mentions].filter((mention) => wordings.nameIn(doc.wordsOf(mention)));
      return [entity, wordings.groups(named.sort(inTextOrder))];
    }),
  );
  const mainNames = [...namesIn].flatMap(([entity, [commonest]]) => {
    const name = commonest && wordings.nameIn(commonest.words);
    return name ? [{ entity, name }] : [];
  });
  const homeOf = (/** @type {Group} */ { words }) => {
    const [character, name] = [doc.cast.rowOf(words)?.character, wordings.nameIn(words)];
    const namesakes = mainNames.filter((other) => name && canBeOne(name, other.name));
    const found = character ? doc.cast.bearersOf(character) : namesakes.map(({ entity }) => entity);
    return found.length === 1 ? found[0] : null;
  };
  const splits = [...namesIn].flatMap(([entity, groups]) =>
    strangersAmong(doc, entity, groups).map((group) => {
      const home = homeOf(group);
      return { entity, group, home: home === entity ? null : home };
    }),
  );
  return splits.sort((a, b) => b.group.mentions.length - a.group.mentions.length);
}

/**
 * @param {AnnotatedDocument} doc
 * @param {string} entity
 * @param {Group[]} groups Its names, the commonest first.
 */
function strangersAmong(doc, entity, groups) {
  const { cast, wordings } = doc;
  const character = cast.characterOf(entity);
  const isDecided = (/** @type {Group} */ group) => group.mentions.some((m) => doc.isDecided(m));
  const isCast = (/** @type {Group} */ group) =>
    Boolean(character) && cast.rowOf(group.words)?.character === character;
  const own = groups.filter((group, rank) => !rank || isCast(group) || isDecided(group));
  const names = own.flatMap(({ words }) => wordings.nameIn(words) ?? []);
  return groups.filter((group) => {
    const name = wordings.nameIn(group.words);
    return name && !own.includes(group) && !names.some((other) => canBeOne(name, other));
  });
}

/**
 * @param {Name} one
 * @param {Name} other
 */
function canBeOne(one, other) {
  const [shorter, longer] = [one.words, other.words].sort((a, b) => a.length - b.length);
  const titlesAgree = !one.title || !other.title || one.title === other.title;
  return titlesAgree && shorter.every((word) => longer.includes(word));
}
