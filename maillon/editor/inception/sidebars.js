// INCEpTION's two sidebars, which saving needs open, and the person mostly does not. They are put out
// of sight by styles alone, so none of the person's settings changes. This follows release 41.4.

export const PANEL = "#annotationDetailEditorPanel";
const PANEL_PANE = `.k-pane:has(${PANEL})`;
const TEXT_PANE = `.k-pane:has(+ .k-splitbar + .k-pane ${PANEL})`;
export const ROBOT_PANE = ".k-pane:has(> * > .nav > .active .fa-robot)";
const GAP = 8;

/** What turns without a pause takes a tenth of a processor where there is no graphics card. */
const CALM = ".page-footer *, .btn-refresh-document > * { animation: none !important; }";
/** In sight, the panel would take the keyboard's focus after each change. */
const PANEL_HIDDEN = `
  ${PANEL_PANE}, .k-splitbar:has(+ .k-pane ${PANEL}) { visibility: hidden; }
  ${TEXT_PANE} { width: auto !important; right: ${GAP}px !important; }`;
const robotFolded = (/** @type {number} */ right) => `
  ${ROBOT_PANE} { width: 53px !important; overflow: hidden !important; }
  ${ROBOT_PANE} > * > .nav + *, ${ROBOT_PANE} + .k-splitbar { display: none !important; }
  ${ROBOT_PANE} .fa-chevron-left { transform: scaleX(-1); }
  ${ROBOT_PANE} + .k-splitbar + .k-pane {
    left: 57px !important; width: auto !important; right: ${right}px;
  }`;

export class Sidebars {
  #page = parent.document;
  #style = this.#page.createElement("style");
  #isPanelShown = false;
  #isRobotShown = false;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.#page.head.append(this.#style);
    signal.addEventListener("abort", () => this.#style.remove());
    // The arrow and the robot fold and unfold that sidebar here, and INCEpTION hears nothing of it.
    const fold = (/** @type {Event} */ event) => {
      const link = /** @type {Element} */ (event.target).closest?.(`${ROBOT_PANE} .nav a`);
      if (!link?.querySelector(".fa-chevron-left, .fa-robot")) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      this.#isRobotShown = !this.#isRobotShown;
      this.#draw();
    };
    parent.addEventListener("click", fold, { capture: true, signal });
    this.#draw();
  }

  /** @param {boolean} isShown */
  showPanel(isShown) {
    if (isShown === this.#isPanelShown) return;
    this.#isPanelShown = isShown;
    this.#draw();
  }

  #draw() {
    const panelWidth = this.#page.querySelector(PANEL_PANE)?.clientWidth ?? 0;
    const robot = this.#isRobotShown ? "" : robotFolded(panelWidth + GAP);
    this.#style.textContent = CALM + robot + (this.#isPanelShown ? "" : PANEL_HIDDEN);
  }
}
