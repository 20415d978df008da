/**
 * @typedef {(...parts: string[]) => string} Phrase
 * @typedef {(...numbers: number[]) => string} Counting
 * @typedef {[string, string][]} Keys
 */

/** @type {Counting} */
const mentions = (count) => `${count} mention${count === 1 ? "" : "s"}`;
/** @type {Counting} */
const suggestionsHave = (count) => (count === 1 ? "1 suggestion has" : `${count} suggestions have`);

export const english = {
  documents: "Documents",
  undo: "Undo",
  redo: "Redo",
  export: "Export",
  keys: "Keys",
  ok: "OK",
  cancel: "Cancel",
  close: "Close",
  more: "Show more",
  remove: "Remove",
  enterKey: "Enter",
  spaceKey: "Space",
  deleteKey: "Del",
  escapeKey: "Esc",

  saved: "Saved",
  /** @type {Counting} */
  saving: (count) => `Saving… (${count})`,
  /** @type {Counting} */
  notSaved: (count) => `Not saved (${count})`,
  /** @type {Phrase} */
  willRetry: (cause) =>
    `Your last changes are not saved yet. Keep this page open: it tries again. ${cause}`,
  unreachable: "Maillon does not answer. Run the same command again.",
  /** @type {Counting} */
  refusedCount: (count) => `Refused (${count})`,
  /** @type {Counting} */
  refused: (count) =>
    `${count === 1 ? "One of your changes was" : `${count} of your changes were`} not made, since the same thing has been changed in another tab or program.`,
  /** @type {(passages: number[]) => string} */
  lookAt: (passages) =>
    passages.length ? `Check passage${passages[1] ? "s" : ""} ${passages.join(", ")}.` : "",
  /** @type {Phrase} */
  concerns: (mentions) => `It concerns ${mentions}.`,
  /** @type {Phrase} */
  cannotUndo: () => "That cannot be undone or redone, since the same thing has changed meanwhile.",
  gone: "Nothing was changed, since that mention or entity is no longer there.",
  /** @type {Counting} */
  progress: (done, total) => `${done} of ${total} passages confirmed`,
  /** @type {(base: string, version: number) => string} */
  model: (base, version) => (version ? `Your model, version ${version}` : `Model ${base}`),
  /** @type {Counting} */
  reading: (share) => `reading, ${share}%`,
  /** @type {Record<string, string>} */
  learning: {
    learning: "learns from each correction, and is training",
    installing: "learns from each correction, and is getting ready to train",
    failing: "learns from each correction, but training failed: see the terminal",
    impossible: "learns from each correction",
    waiting: "learns from each correction",
    off: "learns from this document only",
  },
  /** @type {Phrase} */
  newModel: (version) =>
    `A better model has taken over: version ${version}, learned from your work.`,
  /** @type {Phrase} */
  noSuggestions: (cause) => `The suggestions are not up to date. ${cause}`,

  /** @type {Counting} */
  passage: (number, total) => `Passage ${number} of ${total}`,
  confirmPassage: "Confirm the passage",
  reopen: "Reopen the passage",
  nextDoubt: "Next doubt",
  advice: [
    "Read the framed passage, mend what is wrong, and press Enter.",
    "Wrong mention: right-click it. Missing one: select its words.",
    "Wrong entity: click the mention and press a digit, or drag its little label onto a mention of the right entity.",
  ],
  notRead: "The model has not read this passage, so its suggestions are missing.",
  howToConfirmUnread: "To confirm it as it is, press Ctrl+Enter.",
  confirmUnread: "Confirm it as it is",
  justChanged: "The suggestions in this passage have just changed. Look, and press Enter again.",
  finished: "Every passage is confirmed.",

  mention: "Mention",
  suggested: "suggested",
  yours: "confirmed",
  doubt: "doubtful",
  disputed: "disputed",
  expletive: "expletive",
  right: "Right",
  reject: "Reject",
  search: "Find entity",
  expletiveButton: "Expletive",
  piece: "Add piece",
  bridge: "Bridging",
  member: "Member",
  otherLink: "Link",
  likely: "likely",
  no: "No",
  notInScheme: "This campaign’s scheme has no such link.",
  /** @type {Phrase} */
  nextType: (type) => `Make it ${type}`,
  /** @type {Phrase} */
  maybeBridging: (words, share) => `Bridging to « ${words} »? ${share} likely: B, then Enter.`,
  features: "Features",
  entity: "Entity",
  newEntity: "A new entity",
  /** @type {Phrase} */
  rejected: (words) => `Rejected « ${words} ». Ctrl+Z brings it back.`,
  chooseFirst: "No mention is chosen. Click one, or press →.",
  notOffered: "The card offers no such choice.",
  edgeCannotMove: "That edge can move no further.",
  lastPiece: "That is its only piece. Del rejects the mention.",
  placeTaken: "Those words are a mention already.",
  expletiveHasNoLink: "An expletive refers to nothing, so it can have no link.",
  linkToItself: "A link needs two different mentions.",
  alreadyLinked: "It has a link to that mention already. Click the link’s type to change it.",
  hasNoEntity: "That mention has no entity.",
  noAntecedent: "This mention opens its chain.",
  noDoubts: "No doubt is left.",
  /** @type {Phrase} */
  maybeNoMention: (share) => `It is only ${share} likely to be a mention.`,
  /** @type {Phrase} */
  otherBoundaries: (words) => `Take « ${words} »`,
  /** @type {Phrase} */
  maybeOtherEntity: (share) => `Its entity is only ${share} likely.`,
  orNew: "It may be a new one: key 0.",
  /** @type {(title: string, digit: number) => string} */
  orEntity: (title, digit) => `It may be « ${title} »: key ${digit}.`,
  cameDoubtful: "It was marked as doubtful in the file that it came from.",
  /** @type {Record<string, string>} */
  claims: {
    "(mention) yes": "A mention",
    "(opens an entity) yes": "A new entity",
    "(opens an entity) no": "An entity that was met before",
    "referring yes": "Not an expletive",
    "referring no": "An expletive",
  },
  /** @type {Phrase} */
  claimedValue: (name, value) => `${name} = ${value}`,
  /** @type {Phrase} */
  learnedHere: (claim) => `* ${claim}, as you decided for`,
  /** @type {Phrase} */
  learnedIn: (claim, document) =>
    `* ${claim}, as you decided in ${document || "another document"} for`,
  seeIt: "See it",
  noCorrection: "No correction in this document has changed this mention.",
  /** @type {Counting} */
  record: (taught, untaught) => `Mentions right lately: ${taught}% (the model alone: ${untaught}%)`,
  setAside: "After your corrections, these are no longer suggested. Click one to mark it.",
  markIt: "Mark it",
  doSo: "Do so",
  /** @type {Record<string, Phrase>} */
  votes: {
    marked: (names) => `Marked by ${names}.`,
    notMarked: (names) => `Not marked by ${names}.`,
    leftOut: (words, names) => `Nearby, only ${names} marked « ${words} », so it is left out.`,
    links: (name, words) => `${name} links it to « ${words} ».`,
    apart: (name, words) => `${name} keeps it apart from « ${words} ».`,
    alone: (name) => `${name} leaves it alone in its chain.`,
    opens: (name) => `${name} opens a new chain with it.`,
    doubted: (names) => `Marked as doubtful by ${names}.`,
    names: (votes) => `Name of the entity: ${votes}.`,
    onAnother: (words, sentence) => `On « ${words} »: ${sentence}`,
    bridge: (type, words, names) => `Only ${names} drew the link ${type} to « ${words} ».`,
    values: (name, votes) => `${name === "referring" ? "Does it refer?" : `${name}:`} ${votes}.`,
    outvoted: () => "So Enter leaves it out. Space keeps it.",
    valuesTaken: (who) => `Confirming takes the values of ${who}. T changes them.`,
    crossing: (who, words) => `${who} voted for the mention « ${words} », which crosses this one.`,
    features: () => "Votes for one entity differ on a type or a feature. Check it with T.",
    nothing: () => "nothing",
    yes: () => "yes",
    no: () => "no",
  },

  pickMention: "No mention is chosen yet. Which one do you want?",
  escapeCloses: "Press Esc to go back",
  pickEntity: "Which entity is it?",
  pickAnchor: "Through which mention is it understood?",
  pickMember: "Who or what is a member of this group?",
  /** @type {Phrase} */
  pickLink: (type) => `${type}: to which mention?`,
  /** @type {Phrase} */
  pickMerge: (title) => `Merge « ${title} » with…`,
  searchHint: "Type a word or a number, or click in the text",
  nothingFound: "No mention has that word.",

  entities: "Entities",
  filter: "Search the entities",
  allEntities: "← All",
  mentions,
  confirmAll: "Confirm all",
  rename: "Rename",
  merge: "Merge",
  mergeWith: "Merge",
  keepApart: "Keep apart",
  /** @type {Counting} */
  otherProposals: (count) => `${count} more`,
  /** @type {Counting} */
  smallMerges: (count) => `Merges of single mentions (${count})`,
  maybeSame: "These may be one entity",
  /** @type {Phrase} */
  sameName: (name) => `Both are called « ${name} »`,
  /** @type {(words: string, count: number) => string} */
  maybeOther: (words, count) => `« ${words} » (${count}) may not belong in this entity`,
  splitThem: "Split off",
  /** @type {Phrase} */
  moveTo: (title) => `Move to « ${title} »`,
  keepTogether: "Keep together",
  filterMentions: "Search its mentions",
  inTextOrder: "In text order",
  byWording: "By wording",
  /** @type {Counting} */
  splitTicked: (count) => `Split off the ticked (${count})`,
  moveTicked: "Move them to…",
  splitHere: "Split from here",
  /** @type {Counting} */
  pickTarget: (count) => `Move ${mentions(count)} to…`,
  sameEntity: "That is the same entity, so nothing was changed.",
  nothingStays: "That is the whole entity. Choose a later mention, or tick some in the panel.",

  /** @type {(title: string, count: number, kept: string) => string} */
  merged: (title, count, kept) => `Merged « ${title} » (${mentions(count)}) into « ${kept} ».`,
  /** @type {Counting} */
  splitOff: (count) => `Split off ${mentions(count)}.`,
  /** @type {(count: number, title: string) => string} */
  moved: (count, title) => `Moved ${mentions(count)} to « ${title} ».`,
  stillFollowing: "Suggestions may still follow…",
  /** @type {Counting} */
  followed: (count) => `${suggestionsHave(count)} followed.`,
  /** @type {Counting} */
  wentElsewhere: (count) => `${suggestionsHave(count)} left it.`,
  /** @type {Counting} */
  changedElsewhere: (count) => `Elsewhere, ${suggestionsHave(count)} changed entity.`,
  /** @type {(title: string, count: number, isReading: boolean) => string} */
  nowHas: (title, count, isReading) =>
    `${title ? `« ${title} » now` : "The new entity"} has ${mentions(count)}${isReading ? ", in what the model has read" : ""}.`,
  /** @type {Counting} */
  heldBack: (count) => `${suggestionsHave(count)} been kept from following.`,
  /** @type {Counting} */
  heldIn: (count) => `${suggestionsHave(count)} been kept from leaving.`,
  undoesAll: "Undoing takes those back too.",
  /** @type {Counting} */
  putBack: (count) => (count === 1 ? "Put that one back" : `Put those ${count} back`),
  nothingFollowed: "No suggestion has followed a merge or a split just now.",
  /** @type {(count: number, words: string, title: string) => string} */
  othersAlike: (count, words, title) =>
    `${count} other « ${words} » ${count === 1 ? "is" : "are"} ${title ? `still in « ${title} »` : "in other entities"}.`,
  /** @type {(count: number, title: string) => string} */
  moveAlike: (count, title) => `Move ${count === 1 ? "it" : "them"} too, to « ${title} »`,
  noneAlike: "Move a name or a description first. The others like it are then offered.",
  /** @type {Phrase} */
  nameDropped: (name) => `The name « ${name} » is dropped.`,
  /** @type {(title: string, name: string, count: number) => string} */
  nameTaken: (title, name, count) =>
    `Another entity, with ${mentions(count)}, is called « ${name} » already. If « ${title} » is the same, merge them. If not, cancel and choose another name.`,
  /** @type {Phrase} */
  isCharacter: (name) => `« ${name} » is a character of the cast, so this entity is now that one.`,
  characterNeedsName: "A character needs a name. To take it out of the cast, press N.",
  /** @type {(wordings: string, count: number, character: string) => string} */
  recast: (wordings, count, character) =>
    `In the cast of all documents, ${wordings} now ${count === 1 ? "means" : "mean"} the character « ${character} ».`,

  cast: {
    button: "Cast",
    title: "Who is who?",
    advice:
      "The model keeps each character’s wordings together and two characters apart, in all your documents. If two rows are one person, give them one name. If a row is no person, or may be several, leave it to the model. What you have confirmed does not move.",
    columns: ["Character", "Wording", "Uses", "For example", ""],
    empty: "No name comes often enough to be proposed. Add your own below.",
    accept: "Use this cast",
    skip: "Skip",
    download: "Download as CSV",
    change: "Change…",
    leftOpen: "Left to the model",
    leaveOpen: "Is no person, or may be several",
    someoneElse: "Is a character of its own",
    add: "Add",
    addHint: "Another wording, such as « le baron »",
    absent: "The cast cannot be opened here.",
    saveFirst: "Wait until your changes are saved, and open the cast again.",
    /** @type {Phrase} */
    is: (character) => `Is ${character}`,
    /** @type {Phrase} */
    whoIs: (wording) => `Who is « ${wording} »?`,
    /** @type {Phrase} */
    nameOf: (character) => `The name of ${character}`,
    /** @type {Phrase} */
    nowIs: (wording, character) => `« ${wording} » is now the character « ${character} ».`,
    /** @type {Phrase} */
    nowOpen: (wording) => `« ${wording} » is left to the model, at the end of the list.`,
    /** @type {Phrase} */
    joined: (one, other) => `« ${one} » and « ${other} » are now one character, « ${other} ».`,
    /** @type {Phrase} */
    added: (wording) => `« ${wording} » is added. If it is one of the others, say which.`,
    /** @type {Phrase} */
    listed: (wording) => `« ${wording} » is listed already.`,
    /** @type {Counting} */
    inDocuments: (count) => (count ? `In ${count} document${count === 1 ? "" : "s"}` : ""),
    /** @type {Counting} */
    more: (count) => `Show rarer names (${count})`,
    /** @type {Counting} */
    accepted: (count) =>
      `The cast has ${count} character${count === 1 ? "" : "s"}, for all your documents. N opens it again.`,
  },

  type: "Type",
  predicted: "predicted",
  otherFeature: "Another feature, or type",
  itsValue: "Its value",
  confirmValues: "Confirm the predicted values too",
  exportsYours: "The export holds what you have confirmed, and suggestions only if you add them.",
  addSuggestions: "Add the remaining suggestions, as the model’s predictions",
  saveFirst: "Wait until your changes are saved, and export again.",
  nothingIsYours: "You have confirmed no mention yet. Without the suggestions, it would be empty.",
  exporting: "Exporting…",
  wouldBeEmpty: "This export would be empty: it would hold the text, and no mention.",
  exportAnyway: "Export it all the same",
  /** @type {Phrase} */
  notExported: (cause) => `Nothing was exported. ${cause}`,
  /** @type {Phrase} */
  exported: (name) => `Exported ${name}.`,
  leftOut: {
    nothing: "None of your work is left out.",
    /** @type {Counting} */
    suggestions: (count, total) =>
      `Passages not confirmed: ${count} of ${total}. Their suggestions are left out.`,
    /** @type {Counting} */
    checking: (count, total) =>
      `Passages not confirmed: ${count} of ${total}. Their suggestions are included, unchecked.`,
    /** @type {Counting} */
    mentions: (count, total) => `Documents without any mention: ${count} of ${total}.`,
    /** @type {Counting} */
    links: (count) => `Suggested bridging links are left out (${count}).`,
    /** @type {Counting} */
    decisions: (count) =>
      `Disputes still open: ${count}. They are exported as the merge left them. Press D in the document to settle them.`,
    /** @type {Counting} */
    unopened: (count) => `The files that could not be opened are left out (${count}).`,
    /** @type {Phrase} */
    byFormat: (parts) => `This format leaves out: ${parts}.`,
  },
  /**
   * The parts of a document, by the names that the writers of formats give them.
   * @type {Record<string, string>}
   */
  parts: {},
  noRecording: "No recording lies beside this transcript, under the same name.",
  noTimes: "This turn has no time.",
  cannotPlay: "This browser cannot play the recording.",

  inception: {
    unreachable: "INCEpTION does not answer.",
    closed: "INCEpTION has closed this document.",
    /** @type {Phrase} */
    failed: (cause) =>
      `Maillon’s editor could not open this document: ${cause} Reload the page. If that does not help, choose another editor under Settings > Annotation.`,
    /** @type {Phrase} */
    refused: (cause) =>
      `INCEpTION refused a change${cause ? ` (${cause})` : ""}. The screen now shows what it has saved.`,
    changedElsewhere:
      "A change was not made, since INCEpTION no longer has what it was meant for. The screen now shows what is saved.",
    hasMention: "INCEpTION takes whole words, and those are a mention already.",
    readOnly: "This document is finished or locked, so it cannot be changed.",
    openRobot: "Saving is much quicker while the robot’s sidebar is open",
    readOnlyNote: "Read-only",
    off: "This page of INCEpTION is not as Maillon expects. Confirming and rejecting suggestions still work. Drawing, deleting, moving boundaries, changing or renaming entities, expletives and links are off.",
    offNote: "Only confirming and rejecting suggestions work on this page",
    noSuggestions: "No suggestions. The document is blind, or Maillon has not answered",
    /** @type {Phrase} */
    noLayer: (title) => `This project has no layer “${title}”, so it cannot hold that.`,
    /** @type {Phrase} */
    noFeature: (title) => `INCEpTION’s panel shows no field “${title}”, so it could not be set.`,
    cannotLink:
      "In INCEpTION, a mention in several pieces cannot be an expletive, and neither can have a link.",
    /** @type {Phrase} */
    readingVotes: (share) => `Comparing the annotators’ versions: ${share}`,
    mergingVotes: "Saving what all annotators agree on",
    waitForVotes: "Not yet: what all annotators agree on is still being saved.",
    /** @type {Counting} */
    disputesLeft: (count) =>
      count ? `${count} dispute${count === 1 ? "" : "s"} to settle` : "No dispute is left",
    /** @type {Phrase} */
    partlyRead: (share) => `The model has read ${share} so far. Each change takes it further`,
    featuresThere:
      "Its type and features are in INCEpTION’s panel. Click in the text to come back.",
    /** @type {Counting} */
    waitFirst: (count) =>
      `Not yet: ${count === 1 ? "a change is" : `${count} changes are`} still on the way. Wait for “Saved”.`,
  },

  /** @type {Record<string, Keys>} */
  keyLines: {
    passage: [
      ["Enter", "confirm and go on"],
      ["↑ ↓", "passage"],
      ["← →", "mention"],
      ["W", "choose words"],
      ["D", "next doubt"],
      ["E", "entities"],
      ["P", "play"],
      ["Ctrl+Z", "undo"],
      ["?", "all keys"],
    ],
    mention: [
      ["Enter", "confirm passage"],
      ["0–5", "entity"],
      ["Shift+click", "same as that"],
      ["Ctrl+← →", "start"],
      ["Shift+← →", "end"],
      ["V", "see antecedent"],
      ["M", "merge"],
      ["S", "split"],
      ["D", "next doubt"],
      ["P", "play"],
    ],
    words: [
      ["← → ↑ ↓", "move"],
      ["Shift+← →", "take more words"],
      ["Enter", "mark them"],
      ["Esc", "cancel"],
    ],
    picker: [
      ["↑ ↓", "choose"],
      ["Enter", "take it"],
      ["Click", "a mention in the text"],
      ["Esc", "cancel"],
    ],
    panel: [
      ["↑ ↓", "move"],
      ["Enter", "open"],
      ["Space", "tick"],
      ["/", "search"],
      ["S", "split"],
      ["F", "move the ticked"],
      ["M", "merge"],
      ["R", "rename"],
      ["C", "confirm all"],
      ["←", "all entities"],
      ["Esc", "back to the text"],
    ],
  },
  /** @type {Keys} */
  help: [
    ["Enter", "Confirm the passage, and go on"],
    ["Ctrl+Enter", "The same, where the model has not read it"],
    ["U", "Reopen a confirmed passage"],
    ["↑ ↓", "Previous or next passage"],
    ["← →", "Previous or next mention"],
    ["D, Shift+D", "Next or previous doubt"],
    ["Space", "This mention is right"],
    ["Del, right-click", "Reject it"],
    ["1–5, 0", "One of the likeliest entities, or a new one"],
    ["Shift+click", "The entity of the mention that you click"],
    ["F", "Find its entity by a word"],
    ["Ctrl or Alt+← →", "Move its start"],
    ["Shift+← →", "Move its end"],
    ["O", "Take the other boundaries that are offered"],
    ["W, or select", "Mark words. With Alt, exact letters"],
    ["A, Ctrl+select", "Add a piece to it, or remove one"],
    ["X", "Expletive, or not"],
    ["B", "Bridging link"],
    ["G", "Add a member to this group"],
    ["L", "Another link of the scheme"],
    ["T", "Type and features"],
    ["V", "See its antecedent, and come back"],
    ["Y", "See the correction that changed it, and come back"],
    ["E", "See its entity, or all entities"],
    ["M", "Merge its entity with another"],
    ["S", "Split its entity from here on"],
    ["I", "Move the others with the same wording too"],
    ["K", "Put back what followed a merge or a split"],
    ["R", "Rename its entity"],
    ["N", "Check the cast"],
    ["C", "Confirm all of its entity"],
    ["P", "Play the turn"],
    ["Ctrl+Z, Ctrl+Y", "Undo, redo"],
  ],
};
