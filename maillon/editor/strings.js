import { english } from "./strings_en.js";
import { french } from "./strings_fr.js";

const preferred = globalThis.navigator?.languages.find((name) => /^(fr|en)\b/i.test(name));

export const language = preferred?.toLowerCase().startsWith("fr") ? "fr" : "en";
export const strings = language === "fr" ? french : english;
