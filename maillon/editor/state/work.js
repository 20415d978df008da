// A person's work is a few tables. Every gesture is a step that says what each record was and what
// it becomes, so one rule undoes, saves and checks them all.

/** @import {Change, Records, Step, Table, Tables} from "./types.js" */

export class Work {
  /** @param {Tables} tables */
  constructor(tables) {
    /** @type {Record<string, Map<string, any>>} */
    this.tables = Object.fromEntries(
      Object.entries({ cast: {}, notes: {}, ...tables }).map(([name, records]) => [
        name,
        new Map(Object.entries(records)),
      ]),
    );
  }

  /**
   * @template {Table} T
   * @param {T} name
   * @returns {Map<string, Records[T]>}
   */
  table(name) {
    return this.tables[name];
  }

  toTables() {
    const tables = Object.entries(this.tables);
    return /** @type {Tables} */ (
      Object.fromEntries(tables.map(([name, records]) => [name, Object.fromEntries(records)]))
    );
  }

  copy() {
    return new Work(this.toTables());
  }

  /** @param {Step} step */
  apply(step) {
    for (const [table, key, , after] of step) {
      if (after === null) this.tables[table].delete(key);
      else this.tables[table].set(key, after);
    }
  }

  /** @param {Step} step */
  fits(step) {
    return step.every(([table, key, before]) => same(this.tables[table].get(key) ?? null, before));
  }
}

/** A step in the making. It reads through its own changes. */
export class Edit {
  /** @type {Map<string, Change>} */
  #changes = new Map();

  /** @param {Work} work */
  constructor(work) {
    this.work = work;
  }

  /**
   * @template {Table} T
   * @param {T} table
   * @param {string} key
   * @returns {Records[T] | null}
   */
  get(table, key) {
    const change = this.#changes.get(`${table} ${key}`);
    return change ? change[3] : (this.work.table(table).get(key) ?? null);
  }

  /**
   * @template {Table} T
   * @param {T} table
   * @param {string} key
   * @param {Records[T] | null} record
   */
  set(table, key, record) {
    const before = this.work.table(table).get(key) ?? null;
    this.#changes.set(`${table} ${key}`, [table, key, before, record]);
  }

  /** @returns {Step} */
  get step() {
    return [...this.#changes.values()].filter(([, , before, after]) => !same(before, after));
  }
}

/**
 * @param {Step} step
 * @returns {Step}
 */
export const inverse = (step) => step.map(([table, key, old, now]) => [table, key, now, old]);

/**
 * One step that does both.
 * @param {Step} first
 * @param {Step} second
 * @returns {Step}
 */
export function composed(first, second) {
  /** @type {Map<string, Change>} */
  const changes = new Map();
  for (const [table, key, before, after] of [...first, ...second]) {
    const earlier = changes.get(`${table} ${key}`);
    changes.set(`${table} ${key}`, [table, key, earlier ? earlier[2] : before, after]);
  }
  return [...changes.values()];
}

/**
 * Those that it gives a mention or a name.
 * @param {Step} step
 * @returns {string[]}
 */
export function entitiesIn(step) {
  const keys = step.map(
    ([table, key, , after]) => after && (table === "names" ? key : after.entity),
  );
  return [...new Set(keys.filter(Boolean))];
}

/**
 * @param {any} a
 * @param {any} b
 * @returns {boolean}
 */
export function same(a, b) {
  if (a === b) return true;
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => same(a[key], b[key]));
}
