// In INCEpTION an entity is a label, which changes when it is renamed. In the editor it is a key,
// which never does. An entity that comes from INCEpTION has its first label as its key.

import { inTextOrder } from "../state/spans.js";

/** @import {Work} from "../state/work.js" */
/** @import {Labeller} from "./labeller.js" */

export class Labels {
  /**
   * By every label that has been seen, the entity that had it last.
   * @type {Map<string, string>}
   */
  #keys;
  /** @type {Map<string, string>} */
  #labels;
  #storageKey;

  /**
   * @param {Labeller} labeller
   * @param {string} storageKey
   */
  constructor(labeller, storageKey) {
    this.#storageKey = storageKey;
    const { keys, labels } = JSON.parse(sessionStorage.getItem(this.#storageKey) ?? "{}");
    sessionStorage.removeItem(this.#storageKey);
    this.#keys = new Map(keys);
    this.#labels = new Map(labels);
    this.labeller = labeller;
    this.text = labeller.text;
    this.functionWords = labeller.functionWords;
  }

  /** Steps that wait for a reload know their entities by these keys. */
  keepForReload() {
    const kept = { keys: [...this.#keys], labels: [...this.#labels] };
    sessionStorage.setItem(this.#storageKey, JSON.stringify(kept));
  }

  /** @param {string} label */
  keyOf(label) {
    if (!this.#keys.has(label)) this.#give(label, label);
    return /** @type {string} */ (this.#keys.get(label));
  }

  /**
   * @param {string} key
   * @param {Work} work
   */
  labelOf(key, work) {
    const present = this.presentLabel(key);
    if (present) return present;
    const name = work.table("names").get(key);
    const cameLabelled = this.#keys.has(key);
    const label = name || cameLabelled ? this.#free(name ?? key, key, work) : this.#made(key, work);
    this.#give(key, label);
    return label;
  }

  /**
   * The one that it has been given, unless another entity has taken it since.
   * @param {string} key
   */
  presentLabel(key) {
    const label = this.#labels.get(key);
    return label && this.#keys.get(label) === key ? label : undefined;
  }

  /**
   * Its name has changed.
   * @param {string} key
   */
  forget(key) {
    this.#labels.delete(key);
  }

  /**
   * @param {string} key
   * @param {string} label
   */
  #give(key, label) {
    this.#keys.set(label, key);
    this.#labels.set(key, label);
  }

  /**
   * Two entities with one label would be one entity.
   * @param {string} name
   * @param {string} key
   * @param {Work} work
   */
  #free(name, key, work) {
    const others = new Set(
      placedIn(work)
        .map(({ entity }) => entity)
        .filter((e) => e && e !== key),
    );
    // On screen, a bar parts the features, and a question mark alone is a doubt.
    const plain = name.replaceAll("|", "/").replace(/^\?$/, "??");
    for (let number = 1; ; number++) {
      const label = number > 1 ? `${plain} (${number})` : plain;
      if (!others.has(this.#keys.get(label) ?? null)) return label;
    }
  }

  /**
   * From its first mention.
   * @param {string} key
   * @param {Work} work
   */
  #made(key, work) {
    const [first] = placedIn(work)
      .filter(({ entity }) => entity === key)
      .sort(inTextOrder);
    const isTaken = (/** @type {string} */ label) => (this.#keys.get(label) ?? key) !== key;
    return this.labeller.label(first?.spans[0] ?? [0, 0], isTaken);
  }
}

/** @param {Work} work */
const placedIn = (work) => [...work.table("mentions").values(), ...work.table("hints").values()];
