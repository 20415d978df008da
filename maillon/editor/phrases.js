// The messages that several parts of the editor show.

import { _ } from "./messages.js";

export const GONE = _("Nothing was changed, since that mention or entity is no longer there.");
export const HAS_NO_ENTITY = _("That mention has no entity.");
export const CHOOSE_FIRST = _("No mention is chosen. Click one, or press →.");
export const NOT_OFFERED = _("The card offers no such choice.");
export const NOT_READ = _("The model has not read this passage, so its suggestions are missing.");
export const NOTHING_FOUND = _("No mention has that word.");
export const ENTER_KEY = _("Enter");
export const ESCAPE_KEY = _("Esc");
export const EXPLETIVE_HAS_NO_LINK = _("An expletive refers to nothing, so it can have no link.");
