// The review's server and the plugin send `glozz_io/locale/fr.po` in the place of this file.

/** @type {Record<string, string | string[]>} */
export const french = {};
