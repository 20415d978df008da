// Why a change is not made, where several places have to say it.

import { _ } from "../messages.js";

export const CLOSED = _("INCEpTION has closed this document.");
export const CHANGED_ELSEWHERE = _(
  "A change was not made, since INCEpTION no longer has what it was meant for. The screen now shows what is saved.",
);
export const GESTURES_ARE_OFF = _(
  "This page of INCEpTION is not as Maillon expects. Confirming and rejecting suggestions still work. Drawing, deleting, moving boundaries, changing or renaming entities, expletives and links are off.",
);
export const CANNOT_LINK = _(
  "In INCEpTION, a mention in several pieces cannot be an expletive, and neither can have a link.",
);

export const refusedByInception = (cause = "") =>
  cause
    ? _("INCEpTION refused a change ({cause}). The screen now shows what it has saved.", { cause })
    : _("INCEpTION refused a change. The screen now shows what it has saved.");
