import { language } from "./messages.js";
import { english } from "./strings_en.js";
import { french } from "./strings_fr.js";

export { language };
export const strings = language === "fr" ? french : english;
