const all = selector => [...document.querySelectorAll(selector)];
// A mark that crosses another is drawn in several pieces. The first stands for it.
const marks = [];
all("[data-mark]").forEach(piece => marks[piece.dataset.mark] ??= piece);
const everyMark = marks.filter(Boolean), doubts = everyMark.filter(m => m.matches(".doubtful"));
const panel = document.querySelector("footer");
let current = null;

function show(mark, scroll) {
  all(".on, .here, .first, .second").forEach(x => x.classList.remove("on", "here", "first", "second"));
  current = mark;
  document.body.classList.toggle("following", Boolean(mark));
  if (panel) panel.hidden = !mark;
  if (!mark) return;
  const chains = mark.dataset.chains?.split(" ");
  if (!chains) all(`[data-group="${mark.dataset.group}"]`).forEach(x => x.classList.add("on"));
  chains?.forEach(name => all(`[data-chains~="${name}"]`).forEach(
    x => x.classList.add(name[0] === "K" ? "first" : "second")));
  all(`[data-mark="${mark.dataset.mark}"]`).forEach(x => x.classList.add("on", "here"));
  const rank = doubts.indexOf(mark) + 1;
  panel.querySelector("b").textContent = (rank ? `${rank} of ${doubts.length}: ` : "") + mark.textContent;
  panel.querySelector("p").textContent = mark.title;
  if (scroll) mark.scrollIntoView({block: "center"});
}
function step(among, direction) {
  const ordered = direction > 0 ? among : [...among].reverse();
  const beyond = m => current && direction * (m.dataset.mark - current.dataset.mark) > 0;
  if (among.length) show(ordered.find(beyond) ?? ordered[0], true);
}
const inGroup = group => everyMark.filter(m => m.dataset.group === group);
document.addEventListener("click", event => {
  const item = event.target.closest("[data-group], [data-go]");
  if (!item) return event.target.closest("aside, footer") || show(null);
  if (item.dataset.go) return show(marks[item.dataset.go], true);
  if (item.dataset.mark && marks[item.dataset.mark] !== current) return show(marks[item.dataset.mark], false);
  if (current?.dataset.group !== item.dataset.group) current = null;
  step(inGroup(item.dataset.group), 1);
});
document.addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("textarea, select")) return;
  const followed = inGroup(current?.dataset.group), key = event.key.toLowerCase();
  const move = {n: [doubts, 1], p: [doubts, -1], j: [everyMark, 1], k: [everyMark, -1],
    arrowright: [followed, 1], arrowleft: [followed, -1]}[key];
  if (key === "escape") show(null);
  else if (move) step(...move);
});
