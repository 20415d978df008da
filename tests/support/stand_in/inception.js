// A stand-in for INCEpTION's annotation page, with the traps that a plugin meets in release 41.4.
// A test gives `inception.open` a text, and reads `inception.annotations` and `inception.arcs`.

const LAYERS = ["Mention", "Non-referring", "Piece", "Link", "Turn", "Progress"];
const FIELDS = {
  Mention: ["Entity", "Doubt", "GENRE"],
  Piece: ["Mention", "Entity"],
  Link: ["Type"],
  Progress: ["Editor's note"],
};
const TAGS = { Doubt: ["?"], GENRE: ["M", "F"], Type: ["same entity", "ASSOC", "ASSOC_PRONOM"] };
const NOTE = "Editor's note";
const HIDDEN = ["GENRE", NOTE];
const SAVING = "Maillon, saving";
const $ = (selector) => document.querySelector(selector);
const make = (name, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
};

const badge = () => make("span", { className: "badge" }, make("i", { className: "fa-eye" }));

class Inception {
  text = "";
  annotations = [];
  arcs = [];
  offers = [];
  /** In a curation, by annotator, what they marked: `{layer, span, values}`, or an arc's two ends. */
  versions = {};
  preferences = {};
  requests = [];
  /** What its own shortcuts and windows would have done. */
  mishaps = [];
  selected = null;
  refusal = "";
  isOffline = false;
  /** After so many changes it goes offline. */
  changesLeft = Infinity;
  drawsArcs = true;
  /** What the saving recommender offers. It answers each new note, as long as its server runs. */
  owedOffers = [];
  isServerUp = true;
  /** A project of release 0.2.0 shows no value under the pointer. */
  tellsValues = true;
  #incomingOwed = null;
  #layer = "Mention";
  #next = 100;
  #queue = Promise.resolve();
  #editor = null;

  constructor() {
    $("select").onchange = ({ target }) =>
      this.#enqueue("layer", () => (this.#layer = target.value));
    $("button").onclick = () => this.finish();
    for (const link of document.querySelectorAll(".nav a"))
      link.onclick = () => this.mishaps.push("the person's sidebar is opened or closed");
    for (const name of ["Maillon", SAVING]) {
      const onclick = () =>
        this.#enqueue("accept best", () => this.#change(() => this.#best(name)));
      const parts = [
        make("div", { className: "card-header" }, name),
        make("a", { className: "btn-success", onclick }, "Accept best"),
      ];
      $("#recommenders").append(make("div", { className: "card" }, ...parts));
    }
    document.body.addEventListener("keydown", (event) => this.mishaps.push(`key ${event.key}`));
  }

  add(layer, span, values = {}) {
    const annotation = { vid: String(this.#next++), layer, span, values };
    this.annotations.push(annotation);
    return annotation;
  }

  addArc(source, target, Type = "") {
    const arc = { vid: String(this.#next++), layer: "Link", source, target, values: { Type } };
    this.arcs.push(arc);
    return arc;
  }

  /** New suggestions wait for the next drawing of the page. */
  predict(offers) {
    this.incoming = offers.map((offer) => ({ vid: `rec:0-0-${this.#next++}@0`, ...offer }));
    document.body.classList.add("state-predictions-available");
  }

  pause() {
    this.#queue = this.#queue.then(() => new Promise((resolve) => (this.resume = resolve)));
  }

  finish() {
    this.refusal = "This document is already closed";
    $("#editor .card-header").append(badge());
  }

  /** As release 42's sidebar does, with another document. */
  showReference() {
    $("#recommenders").append(make("div", { className: "card-header" }, badge()));
  }

  /** It had no layer for the note, and no saving recommender. */
  beOfLastRelease() {
    $("option:last-child").remove();
    $(".k-pane").remove();
    this.tellsValues = false;
  }

  get layer() {
    return this.#layer;
  }

  get note() {
    const holder = this.annotations.find(({ layer }) => layer === "Progress");
    return JSON.parse(holder?.values[NOTE] ?? "{}");
  }

  /** The saving recommender's answer to the note as it is now. */
  answerNote() {
    const isLacking = ([span, label]) =>
      label && this.annotations.every((a) => `${a.span}` !== `${span}` || !a.values.Entity);
    this.#incomingOwed = (this.note.owed ?? [])
      .filter(isLacking)
      .map(([span, label]) => ({ vid: `rec:1-0-${this.#next++}@0`, span, label, score: 2 }));
    if (this.#incomingOwed.length) document.body.classList.add("state-predictions-available");
  }

  /** Requests that were waiting are lost, as when the page is loaded again. A crash loses more. */
  async open(hasCrashed = false) {
    this.#queue = Promise.resolve();
    this.#editor?.destroy();
    $("iframe")?.remove();
    if (hasCrashed) sessionStorage.clear();
    this.selected = null;
    this.#drawPanel();
    this.#switch();
    const frame = make("iframe", { src: "view" });
    const loaded = new Promise((resolve) => (frame.onload = resolve));
    $("#editor").append(frame);
    await loaded;
    const { contentWindow: view, contentDocument: page } = frame;
    const isErrorPage = page.contentType === "text/html";
    (isErrorPage ? [] : this.text.split("\n")).forEach((line, n) => {
      page.body.append(...(n ? [page.createElement("br"), ` ${line}`] : [line]));
    });
    const plugin = await (await fetch("plugin/plugin.json")).json();
    const load = (name, properties) =>
      new Promise((onload) =>
        page.head.append(Object.assign(page.createElement(name), properties, { onload })),
      );
    for (const path of plugin.stylesheets)
      await load("link", { rel: "stylesheet", href: `plugin/${path}` });
    for (const path of plugin.scripts) await load("script", { src: `plugin/${path}` });
    view.addEventListener("keydown", (event) =>
      document.body.dispatchEvent(new KeyboardEvent("keydown", event)),
    );
    const diam = { createAjaxClient: () => this.#client() };
    const properties = { diamAjaxCallbackUrl: "", userPreferencesKey: null, editorFactoryId: "x" };
    this.#editor = await view.eval(plugin.factory).getOrInitialize(page.body, diam, properties);
  }

  /** As after any change, whoever made it. */
  render(isDrawn = true) {
    this.#switch();
    if (!isDrawn) return;
    this.#drawPanel();
    this.#editor?.loadAnnotations();
  }

  #client() {
    const change = (name, act, id) => {
      const { wr } = Wicket.announce({ wr: true, ep: { id } });
      this.#enqueue(name, () => this.#change(act, wr));
    };
    return {
      loadAnnotations: (options) => this.#enqueue("load", () => this.#answer(options)),
      refreshAnnotations: () => this.#enqueue("refresh", () => this.render()),
      loadPreferences: () => this.#enqueue("load", () => structuredClone(this.preferences)),
      savePreferences: (_, data) =>
        this.#enqueue("preferences", () => (this.preferences = JSON.parse(JSON.stringify(data)))),
      // It takes a layer's id of 0 for none.
      loadLazyDetails: (what, layer) =>
        this.#enqueue("load", () => this.#details(what.vid ?? what, layer || what.layer.id)),
      selectAnnotation: (vid) =>
        vid.includes(":")
          ? change(
              "accept",
              () => (vid.startsWith("cur:") ? this.#merge(vid) : this.#accept(vid)),
              vid,
            )
          : void this.#enqueue("select", () => this.#select(vid)),
      triggerExtensionAction: (vid) =>
        change("reject", () => (this.offers = this.offers.filter((o) => o.vid !== vid))),
      createSpanAnnotation: ([span]) =>
        change("draw", () => (this.selected = this.add(this.#layer, this.#snapped(span)))),
      moveSpanAnnotation: (vid, [span]) =>
        change("move", () => (this.#find(vid).span = this.#snapped(span))),
      createRelationAnnotation: (from, to) =>
        change("arc", () => (this.selected = this.addArc(from, to))),
      deleteAnnotation: (vid) => change("delete", () => this.#delete(vid)),
    };
  }

  /** One at a time, in order. A request that is lost never settles. */
  #enqueue(name, act) {
    if (this.isOffline) return new Promise(() => {});
    this.requests.push(name);
    const done = this.#queue.then(() => new Promise((resolve) => setTimeout(resolve, 2))).then(act);
    this.#queue = done.catch((error) => this.mishaps.push(error.stack));
    return done;
  }

  #change(act, isDrawn = true) {
    if (this.refusal) return this.#complain(this.refusal);
    this.isOffline = this.changesLeft-- <= 0;
    if (this.isOffline) return new Promise(() => {});
    act();
    return this.render(isDrawn);
  }

  #select(vid) {
    this.selected = this.#find(vid);
    this.render();
  }

  #complain(message) {
    $(".feedbackPanel").append(make("li", { className: "alert-danger" }, message));
  }

  #find(vid) {
    return [...this.annotations, ...this.arcs].find((item) => item.vid === vid);
  }

  #switch() {
    this.offers = this.incoming ?? this.offers;
    this.incoming = null;
    this.owedOffers = this.#incomingOwed ?? this.owedOffers;
    this.#incomingOwed = null;
    document.body.classList.remove("state-predictions-available");
  }

  #accept(vid) {
    const offer = [...this.offers, ...this.owedOffers].find((one) => one.vid === vid);
    if (offer) this.selected = this.#take(offer);
    else this.#complain("Could not find annotation");
  }

  /** It takes all that the recommender offers, whatever the person has seen of it. */
  #best(recommender) {
    const offers = recommender === SAVING ? this.owedOffers : this.offers;
    for (const offer of offers.filter((one) => !this.#isTaken(one))) this.#take(offer);
    $(".feedbackPanel").append(make("li", { className: "alert-success" }, "Accepted"));
  }

  #isTaken({ span, label }) {
    const isIt = (a) => `${a.span}` === `${span}` && (!label || a.values.Entity === label);
    return this.annotations.some(isIt);
  }

  #take(offer) {
    const isBare = ({ layer, span, values }) =>
      layer === "Mention" && `${span}` === `${offer.span}` && !values.Entity;
    const annotation = this.annotations.find(isBare) ?? this.add("Mention", offer.span);
    annotation.values.Entity = offer.label;
    return annotation;
  }

  /**
   * Annotators who marked the same thing share one vote. A place that the curator has annotated has
   * none, unless it is an arc's.
   */
  #votes() {
    const all = Object.entries(this.versions).flatMap(([user, marked]) =>
      marked.map((item, id) => ({ ...item, user, vid: `cur:${id}-${user}!${id}` })),
    );
    const placeOf = ({ layer, span, source, target }) => `${layer} ${span ?? [source, target]}`;
    const curated = new Set(this.annotations.map(placeOf));
    const open = all.filter((item) => !curated.has(placeOf(item)));
    const alike = Map.groupBy(open, (item) => placeOf(item) + JSON.stringify(item.values));
    return [...alike.values()].map((items) => ({
      ...items[0],
      users: items.map(({ user }) => user),
      score: Math.round((100 * items.length) / Object.keys(this.versions).length) / 100,
    }));
  }

  #merge(vid) {
    const { layer, span, values } = this.#votes().find((vote) => vote.vid === vid);
    this.selected = this.add(layer, span, { ...values });
  }

  #delete(vid) {
    if (this.arcs.some(({ source, target }) => [source, target].includes(vid)))
      return this.mishaps.push("a window asks whether to delete its arcs too");
    this.annotations = this.annotations.filter((item) => item.vid !== vid);
    this.arcs = this.arcs.filter((item) => item.vid !== vid);
    this.selected = null;
  }

  #snapped([start, end]) {
    const isInWord = (at) => /^\p{L}{2}$/u.test(this.text.slice(at - 1, at + 1));
    const widened = (at, step) => (at > 0 && isInWord(at) ? widened(at + step, step) : at);
    return [widened(start, -1), widened(end, 1)];
  }

  #details(vid) {
    const vote = this.#votes().find((one) => one.vid === vid);
    const { GENRE, [NOTE]: note } = (vote ?? this.#find(vid))?.values ?? {};
    const shown = { Annotators: vote?.users.join(", "), GENRE: this.tellsValues && GENRE, note };
    const details = Object.entries(shown).flatMap(([label, value]) =>
      value ? { label, value } : [],
    );
    if (details.length) return [{ details }];
    const value = this.offers.find((offer) => offer.vid === vid)?.explanation;
    return [{ details: value ? [{ label: "Score explanation", value }] : [] }];
  }

  /** Offsets count from the range's start, and a span's label holds its visible features. */
  #answer({ range: [start, end] = [0, this.text.length], includeText }) {
    const isIn = ({ span }) => span[0] < end && (start < span[1] || start === span[0]);
    const place = ({ span }) => [[span[0] - start, span[1] - start]];
    const labelOf = ({ layer, values }) =>
      (FIELDS[layer] ?? ["Speaker"])
        .filter((name) => !HIDDEN.includes(name))
        .map((name) => values[name])
        .filter(Boolean)
        .join(" | ");
    const words = (vid) => this.text.slice(...this.#find(vid).span);
    const isDrawn = (arc) =>
      this.drawsArcs || [arc.vid, arc.source, arc.target].includes(this.selected?.vid);
    const remarks = (vid) =>
      this.arcs
        .filter((arc) => !isDrawn(arc) && [arc.source, arc.target].includes(vid))
        .map((arc) => [
          `\n${arc.source === vid ? "⏺➡" : "➡⏺"}Link\n${words(arc.source)} -> ${words(arc.target)}\nlabel = ${arc.values.Type}`,
        ]);
    const arcs = this.arcs.filter(
      (arc) => isDrawn(arc) && [arc.source, arc.target].some((vid) => isIn(this.#find(vid))),
    );
    const votes = this.#votes();
    const asVote = (vote) => ({ l: labelOf(vote), s: vote.score, cm: [["Curation item", "I"]] });
    const endAt = (span) => [
      [...this.annotations, ...votes].find((a) => `${a.span}` === `${span}`).vid,
    ];
    return {
      window: [start, end],
      text: includeText
        ? this.text.replaceAll("\n", " ").replaceAll("\u202f", "\ufffd")
        : undefined,
      layers: LAYERS.map((name, id) => ({ id, name })),
      spans: [
        ...this.annotations
          .filter(isIn)
          .map((a) => [
            LAYERS.indexOf(a.layer),
            a.vid,
            place(a),
            { l: labelOf(a), cm: remarks(a.vid) },
          ]),
        ...[...this.offers, ...this.owedOffers]
          .filter((o) => isIn(o) && !this.#isTaken(o))
          .map((o) => [0, o.vid, place(o), { l: o.label, s: o.score }]),
        ...votes
          .filter((v) => v.span && isIn(v))
          .map((v) => [LAYERS.indexOf(v.layer), v.vid, place(v), asVote(v)]),
      ],
      relations: [
        ...arcs.map((arc) => [3, arc.vid, [[arc.source], [arc.target]], { l: labelOf(arc) }]),
        ...votes
          .filter((v) => v.source)
          .map((v) => [3, v.vid, [endAt(v.source), endAt(v.target)], asVote(v)]),
      ],
      annotationMarkers: this.selected ? [["focus", [this.selected.vid]]] : undefined,
    };
  }

  /** It takes the keyboard's focus, if it is in sight. */
  #drawPanel() {
    const { selected } = this;
    const set = (title, value) =>
      this.#enqueue(title === NOTE ? "note" : "feature", () => {
        this.#change(() => (this.selected.values[title] = value));
        if (title === NOTE && this.isServerUp) setTimeout(() => this.answerNote(), 10);
      });
    const rows = (FIELDS[selected?.layer] ?? []).map((title, n) => {
      const value = selected.values[title] ?? "";
      const radio = (tag) =>
        make(
          "div",
          {},
          make("input", { type: "radio", checked: tag === value, onclick: () => set(title, tag) }),
          make("label", {}, make("span", {}, tag)),
        );
      const field = TAGS[title]
        ? make("div", {}, ...TAGS[title].map(radio))
        : make("input", { value });
      // A text field posts twice, and only the second time saves.
      field.behaviours = [
        () => this.#enqueue("idle post", () => {}),
        () => set(title, field.value),
      ];
      if (!TAGS[title])
        field.onchange = () => {
          for (const post of field.behaviours) if (Wicket.announce({})) post();
        };
      field.id = `featureEditorHead${n}`;
      const clear = make(
        "a",
        { onclick: () => set(title, "") },
        make("i", { className: "fa-times" }),
      );
      return make(
        "div",
        { className: "form-row" },
        make("label", {}, make("span", {}, title), clear),
        field,
      );
    });
    $("#fields")?.replaceChildren(...rows);
    $("#fields input")?.focus();
  }
}

window.inception = new Inception();
