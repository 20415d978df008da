let group = null, marks = [], position = 0;
function select(chosen) {
  document.querySelectorAll(".on").forEach(item => item.classList.remove("on", "here"));
  group = chosen;
  const items = [...document.querySelectorAll('[data-group="' + chosen + '"]')];
  items.forEach(item => item.classList.add("on"));
  marks = items.filter(item => item.matches(".m"));
  document.body.classList.toggle("following", marks.length > 0);
}
function go(target, scroll) {
  marks.forEach(mark => mark.classList.remove("here"));
  position = (target + marks.length) % marks.length;
  marks[position]?.classList.add("here");
  if (scroll) marks[position]?.scrollIntoView({block: "center"});
}
document.addEventListener("click", event => {
  const item = event.target.closest("[data-group]");
  if (!item) return select(null);
  const again = item.dataset.group === group;
  if (!again) select(item.dataset.group);
  if (item.matches(".m") && !item.matches(".here")) go(marks.indexOf(item), false);
  else go(again ? position + 1 : 0, true);
});
document.addEventListener("keydown", event => {
  const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
  if (event.key === "Escape") select(null);
  else if (step && marks.length) go(position + step, true);
});
