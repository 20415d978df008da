// The shapes that the editor and its adapters share. Offsets count UTF-16 units.

/**
 * @typedef {import("../../../glozz_io/pages/static/drawing.js").Span} Span
 * @typedef {import("../../../glozz_io/pages/static/drawing.js").Layout} Layout
 * @typedef {Record<string, string>} Values
 */

/**
 * A mention that a person has drawn, mended or confirmed.
 * @typedef {object} OwnMention
 * @property {Span[]} spans
 * @property {string | null} entity Its entity's key. Null for an expletive, or if none is chosen.
 * @property {boolean} referring
 * @property {string | null} type
 * @property {Values} features
 * @property {Values} predicted The values that the model filled in, and nobody has confirmed.
 * @property {boolean} doubtful
 * @property {Vote[]} votes In a merged document, who chose what.
 *
 * @typedef {object} Vote As in `glozz_io/document.py`. Only INCEpTION makes the last four kinds.
 * @property {"marked" | "not-marked" | "bounded" | "left-out" | "doubted" | "joined" | "apart" | "alone"
 *   | "opened" | "value" | "name" | "link" | "remark" | "wording" | "speaker"
 *   | "outvoted" | "values-taken" | "crossing" | "features"} kind
 * @property {string[]} [by]
 * @property {Span[]} [spans]
 * @property {Span[]} [target]
 * @property {string} [link]
 * @property {string} [feature]
 * @property {Values} [values]
 * @property {string} [text] A remark.
 */

/**
 * All of a person's work. `maillon/web/tables.py` describes each table. A key only finds its
 * record: all that there is to know is in the record.
 * @typedef {object} Records
 * @property {OwnMention} mentions
 * @property {{type: string, source: string, target: string}} links
 * @property {string} names
 * @property {{spans: Span[], entity: string}} hints
 * @property {{spans: Span[]}} rejected
 * @property {{spans: Span[]}} declined_links
 * @property {{entities: string[]}} declined_merges
 * @property {{spans: Span[]}} confirmed
 * @property {{spans: Span[], text: string, by: string | null}} notes No text is "come back to this".
 * @property {{character: string}} cast By wording, for the whole corpus. INCEpTION has none.
 * @typedef {keyof Records} Table
 * @typedef {{[T in Table]: Record<string, Records[T]>}} AllTables
 * @typedef {Omit<AllTables, "cast" | "notes"> & Partial<AllTables>} Tables
 * @typedef {[Table, string, any, any]} Change A record's place, and its value before and after.
 * @typedef {Change[]} Step All that one gesture changed.
 */

/**
 * @typedef {object} Suggestion
 * @property {string} id
 * @property {Span[]} spans
 * @property {string | null} entity
 * @property {boolean} referring
 * @property {string | null} type
 * @property {Values} features
 * @property {number} score
 * @property {number} chain_score
 * @property {boolean} doubtful
 * @property {boolean} fixed Its entity does not follow that of its antecedents.
 * @property {Span | null} other_span
 * @property {boolean} [isVote] It is an annotator's, so its scores are no likelihoods.
 * @property {boolean} [isOutvoted] Most annotators left it out, and so does confirming its passage.
 * @property {Reason | null} [reason] If the person's corrections made it differ from the model's.
 */

/**
 * What a suggestion now says, and the correction that it follows.
 * @typedef {object} Reason
 * @property {string} question "(mention)", "(opens an entity)", "referring", "type" or a feature.
 * @property {string} answer "yes" or "no" for the first three, and else the value.
 * @property {string | null} document Where the correction was made. INCEpTION names no other one.
 * @property {Span} span The correction's. It can be used only if that document is the open one.
 * @property {string} before
 * @property {string} wording
 * @property {string} after
 *
 * @typedef {{right: number, false: number, missed: number}} Count Of mentions.
 * @typedef {{taught: Count, untaught: Count}} Tally
 *   The last confirmed passages' suggestions, and what the model alone would have suggested there.
 *
 * @typedef {object} ExplanationData The JSON that ends an explanation in INCEpTION, if any does.
 * @property {Span} [read] Unless the model has read the whole text.
 * @property {[question: string, answer: string, wording: string, span: Span | null]} [reason]
 *   As in `Reason`. A correction in another document has no span.
 * @property {[taught: number[], untaught: number[]]} [record] Each is right, false and missed.
 * @property {Span[]} [expletives] The next ones. Only the last few explanations have these and the rest.
 * @property {[Span, [label: string | null, probability: number][]][]} [spares] Spans not suggested.
 * @property {[wording: string, character: string, number: number][]} [cast]
 * @property {[wording: string, character: string, count: number, contexts: string[]][]} [proposed]
 * @property {[label: string, character: string][]} [characters]
 */

/**
 * A mention as it is on screen: a person's, a suggestion, or a person's with a suggested entity.
 * @typedef {object} Mention
 * @property {string} id
 * @property {Span[]} spans
 * @property {string | null} entity
 * @property {boolean} referring
 * @property {boolean} doubtful
 * @property {boolean} isSettled Whether all of it is a person's.
 * @property {OwnMention | undefined} own
 * @property {Suggestion | undefined} suggestion
 */

/**
 * @typedef {{bridging: string, pronoun_bridging: string, member: string, other: string[]}} RelationTypes
 *   The scheme's. It does without a kind that has no name.
 * @typedef {{source: Span, anchor: Span, score: number}} SuggestedLink
 *
 * @typedef {Pick<Opening, "pronouns" | "possessives" | "wordings">} WordRules
 *
 * @typedef {object} Opening
 * @property {string} id
 * @property {Layout} layout
 * @property {Span[]} words
 * @property {import("./turns.js").Turn[]} [turns] Where the text can be corrected.
 * @property {boolean} [has_source_changed] Whether she has yet to take or decline its new text.
 * @property {Tables} work
 * @property {Record<string, string[]>} values Those that the type and each feature can have.
 * @property {boolean} [is_scheme_declared] If so, a mention can have no other feature or value.
 * @property {boolean} [is_expletive_a_value] Whether the feature DEF can have the value EXPL.
 * @property {RelationTypes} relations
 * @property {string[]} pronouns
 * @property {string[]} possessives
 * @property {{in_full: Values, articles: Values, prepositions: string[], titles: Values}} wordings
 * @property {"first" | "open" | null} [cast] Whether it opens on the cast's screen, or offers it.
 * @property {string[]} palette
 * @property {number[][]} distances Between each two of its colours.
 * @property {number} distinct The distance from which two colours clearly differ.
 * @property {number} kept_for_characters How many of the first colours, where there is a cast.
 * @property {[string, string][]} formats Each name, with its title.
 * @property {boolean} [has_guidelines]
 *
 * @typedef {object} Answer
 * @property {boolean} is_whole
 * @property {Suggestion[]} changed
 * @property {string[]} removed
 * @property {SuggestedLink[]} links All of them.
 * @property {Span[]} read The stretches whose suggestions have been given.
 * @property {boolean} is_finished Whether the model has read all that it is going to.
 * @property {boolean} is_near Whether the suggestions far past the focus have yet to follow.
 * @property {Span[]} [set_aside] What corrections only just keep from being suggested, likeliest first.
 * @property {boolean} [follows_gesture] Whether the work has changed since the answer before.
 *   If not, what has changed comes from the background: more reading, a lesson or a new model.
 * @property {Tally | null} [record] None before a passage is confirmed.
 * @property {CastRow[]} [cast] The rows that concern this document, checked or only proposed.
 * @property {Values} [characters] By entity, the character that it is.
 *
 * @typedef {object} Prediction
 * @property {string | null} type
 * @property {Values} features
 * @property {number} new
 * @property {[Span, number][]} antecedents
 * @property {Span[] | Promise<Span[] | undefined>} [anchors] The likeliest first, should it be bridging.
 * @property {boolean} [isGuess] The model has yet to see it, so its figures are not to be shown.
 * @property {Promise<Vote[]>} [votes] Who chose what, if the work does not hold that.
 *
 * @typedef {object} Outcome
 * @property {number} refused How many of the steps were not taken.
 * @property {number[]} [ranks] Which ones, unless it was all of them.
 * @property {boolean} isStale Whether the work has changed elsewhere too.
 * @property {string} [cause] Why they were not taken.
 *
 * @typedef {object} Contents Of an export. `maillon/web/exporting.py` describes it.
 * @property {number} documents
 * @property {number} empty_documents
 * @property {number} passages
 * @property {number} unconfirmed_passages
 * @property {boolean} has_suggestions
 * @property {number} open_disputes
 * @property {Record<string, number>} losses
 * @typedef {{file: File, contents: Contents}} Export
 *
 * @typedef {{entities: [string, string], name: string | null}} Merge
 *
 * @typedef {object} Status
 * @property {string} base
 * @property {number} version
 * @property {string} learning What the rounds of training are doing. Corrections teach regardless.
 * @property {string} [lessons] It changes with what the person's other documents teach this one.
 * @property {boolean} isStale
 * @property {string} [remark]
 */

/**
 * @typedef {{wording: string, character: string, number: number}} CastRow
 *   A wording with no character may mean several people, and is left to the model.
 * @typedef {CastRow & {count: number, documents: number, contexts: string[], is_declared: boolean,
 *   is_here: boolean}} RowToCheck
 *
 * @typedef {object} CastHome
 * @property {() => Promise<RowToCheck[]>} rows
 * @property {() => Promise<unknown>} skip No other document is to open on the cast's screen.
 * @property {string} table The address of its CSV file, if it has one.
 * @property {boolean} [isOfOneDocument] Otherwise a change holds for the whole corpus.
 */

/**
 * Where the work is kept, and where suggestions come from. A call that may succeed later throws an
 * `Error`, and one that cannot throws a `RangeError`.
 * @typedef {object} Adapter
 * @property {string} key Names this document, and no other, in the browser's storage.
 * @property {string | null} home The address of the list of documents.
 * @property {string | null} recording The address of the recording.
 * @property {string} [guidelines] The address of the campaign's guidelines.
 * @property {(steps: Step[], neededEntities: string[][]) => Promise<Outcome>} save
 *   With each step come the saved entities that it adds to or names.
 * @property {() => Promise<Tables>} work
 * @property {(focus: number, readOn: boolean) => Promise<Answer>} suggestions
 * @property {(spans: Span[]) => Promise<Prediction>} prediction
 * @property {() => Promise<Merge[]>} merges
 * @property {() => Promise<Status>} status
 * @property {((format: string, withSuggestions: boolean) => Promise<Export>) | null} exported
 * @property {CastHome | null} [cast]
 * @property {string} [onNotes] Who gets to read a note, unless it is the adjudicator.
 * @property {import("./correcting_types.js").Correcting} [correcting]
 * @property {(step: Step) => string} [objection] Why it cannot be saved, if that is known beforehand.
 * @property {(session: import("./session.js").Session) => void} [join]
 *   For one whose suggestions follow the work on screen, without waiting for it to be saved.
 * @property {(operation: import("./operations.js").Operation) => void} [complete] Adds what goes with a gesture.
 * @property {number} [firstPassage] Where to look for the first that is not confirmed.
 * @property {(passage: number) => void} [prepare] Hears which passage comes into focus.
 * @property {(spans: Span[]) => Promise<void>} [showFeatures] In place of the editor's own window.
 */

export {};
