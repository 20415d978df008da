// Keys that were pressed while the editor waited, before the field that they are for was there.

/** @param {KeyboardEvent} event */
export function isCharacter({ key, ctrlKey, altKey, metaKey }) {
  // Windows reports AltGr as Ctrl with Alt.
  return [...key].length === 1 && !metaKey && (!ctrlKey || altKey);
}

/**
 * Does what the browser would have done with the key.
 * @param {HTMLElement} control
 * @param {KeyboardEvent} event
 */
export function typeLate(control, event) {
  const { key } = event;
  if (key === "Escape") control.closest("dialog")?.close();
  else if (control.matches("button, a, [type=checkbox]")) {
    if (key === "Enter" || key === " ") control.click();
  } else if (key === "Enter") control.closest("form")?.requestSubmit();
  else if (key === "Backspace") document.execCommand("delete");
  else if (isCharacter(event)) document.execCommand("insertText", false, key);
}
