// What INCEpTION loads. It takes no module, so this script only fetches them.

{
  const here = /** @type {HTMLScriptElement} */ (document.currentScript).src;
  /** @type {Promise<unknown> | undefined} */
  let opened;
  const factory = {
    /** @type {(element: HTMLElement, diam: unknown, properties: unknown) => Promise<unknown>} */
    getOrInitialize(element, diam, properties) {
      opened ??= import(new URL("opening.js", here).href).then((module) =>
        module.open(element, diam, properties),
      );
      return opened;
    },
    destroy() {},
  };
  Object.assign(window, { Maillon: { factory: () => factory } });
}
