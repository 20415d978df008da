/** @typedef {Node | string | null | undefined | false} Child */

/**
 * An element, such as `h("button.small", {onclick}, "Merge")`. A string is always text, never markup.
 * @param {string} kind A tag's name, and its classes.
 * @param {Record<string, unknown>} properties
 * @param {Child[]} children
 */
export function h(kind, properties = {}, ...children) {
  const [name, ...classes] = kind.split(".");
  const element = document.createElement(name);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-") || key === "role") element.setAttribute(key, String(value));
    else Object.assign(element, { [key]: value });
  }
  if (properties.lang === "fr") element.translate = false; // it quotes the text
  return fill(element, ...children);
}

/**
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return element;
}

/**
 * A button that shows its key. A click leaves the keyboard's focus where it was.
 * @param {string} label
 * @param {string} key
 * @param {() => unknown} onclick
 */
export function button(label, key, onclick) {
  const onmousedown = (/** @type {Event} */ event) => event.preventDefault();
  return h("button", { type: "button", onclick, onmousedown }, key && h("kbd", {}, key), label);
}
