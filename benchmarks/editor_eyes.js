// What the simulated annotator sees of the page. Nothing here changes anything.

() => {
  const { editor } = window;
  const frame = () => editor.view.element.getBoundingClientRect();
  const isInSight = ([, y]) => y > frame().top + 2 && y < frame().bottom - 2;
  const drawn = (id) => [...document.querySelectorAll(`main [data-mark="${CSS.escape(id)}"]`)];

  /** A point at which the pointer meets this element, or this mention, and nothing else. */
  function pointIn(element, isHit) {
    for (const { left, top, width, height } of element.getClientRects()) {
      for (const y of [top + height / 2, top + 1.5, top + height - 1.5]) {
        for (const x of [left + width / 2, left + 2, left + width - 2, left + width / 4]) {
          if (isInSight([x, y]) && isHit(document.elementFromPoint(x, y))) return [x, y];
        }
      }
    }
    return null;
  }

  function pointOf(id) {
    const isHit = (hit) => hit?.dataset.mark === id;
    return drawn(id).reduce((found, element) => found ?? pointIn(element, isHit), null);
  }

  function letterAt(offset) {
    const lines = [...document.querySelectorAll("main p")];
    const line = lines.findLast((candidate) => Number(candidate.dataset.start) <= offset);
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    let rest = offset - Number(line.dataset.start);
    while (walker.nextNode() && rest >= walker.currentNode.length) {
      rest -= walker.currentNode.length;
    }
    const range = document.createRange();
    range.setStart(walker.currentNode, rest);
    range.setEnd(walker.currentNode, rest + 1);
    return range.getClientRects()[0];
  }

  window.eyes = {
    pointOf,
    tagOf(id) {
      const tag = drawn(id)[0]?.querySelector(":scope > .tag");
      return tag && pointIn(tag, (hit) => hit === tag);
    },
    anyPointOf: (ids) => ids.reduce((found, id) => found ?? pointOf(id), null),
    endsOf([start, end]) {
      const [first, last] = [letterAt(start), letterAt(end - 1)];
      const from = [first.left, first.top + first.height / 2];
      const to = [last.right, last.top + last.height / 2];
      return isInSight(from) && isInSight(to) ? [from, to] : null;
    },
    passage: (number) => ({
      number: editor.passage,
      selected: editor.selected?.id,
      mentions: editor.doc.starting[number].map(({ id, spans, entity, referring }) => {
        return { id, spans, entity, referring };
      }),
    }),
    async choices() {
      await editor.choices;
      const rows = [...document.querySelectorAll(".choices [data-mention]")];
      return rows.map((row) => [
        editor.doc.mentions.get(row.dataset.mention)?.entity,
        row.dataset.digit,
      ]);
    },
    cast() {
      const menus = [...document.querySelectorAll("dialog.cast select")];
      const nameOf = (menu) => menu.closest("tbody").querySelector("input")?.value ?? "";
      return Object.fromEntries(menus.map((menu) => [menu.dataset.wording, nameOf(menu)]));
    },
    groups: () =>
      editor.doc.wordings
        .groups(editor.doc.mentionsOf(editor.panel.entity))
        .filter(({ isPronoun }) => !isPronoun)
        .map(({ key, mentions }) => [key, mentions.map(({ spans }) => spans)]),
    offered() {
      const mentions = editor.outcome.alike?.mentions ?? [];
      return mentions.some(({ own }) => own) ? [] : mentions.map(({ spans }) => spans);
    },
    found: () =>
      [...document.querySelectorAll(".picker [data-mention]")].map(
        (row) => editor.doc.mentions.get(row.dataset.mention)?.entity,
      ),
  };
};
