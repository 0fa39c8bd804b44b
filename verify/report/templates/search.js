// The cards that match are moved into one list, best first, and go back when the filter is cleared.
const form = document.getElementById("filters"), found = document.getElementById("found");
const boxes = [...form.querySelectorAll("[name=verdict]")];
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ").trim();
let index;

function indexed(element) {
  const paper = element.closest(".paper"), title = folded(element.querySelector("h4").textContent);
  const { text, verdict } = element.dataset, home = new Comment();
  element.before(home);
  element.dataset.of = paper.querySelector("h2").textContent;
  const around = `${paper.dataset.paper} ${element.closest(".part").dataset.part ?? ""}`;
  return { element, home, title, verdicts: verdict.split(" "), text: `${title} ${folded(`${text} ${verdict} ${around}`)}` };
}

// A number belongs to the word before it, and ends where it ends: "lemma 5" is not in "lemma 51".
function pattern(phrase) {
  const escaped = phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/ (?=\d)/g, "s? ");
  return new RegExp(escaped + (/\d$/.test(phrase) ? "(?!\\d)" : ""));
}

// Lower is better: the whole title, its start, a part of it, and then anywhere else.
function rank({ title }, phrase) {
  const match = phrase.exec(title);
  return !match ? 3 : match.index > 0 ? 2 : match[0] === title ? 0 : 1;
}

function filter() {
  const query = folded(form.elements.query.value);
  const ticked = boxes.filter((box) => box.checked).map((box) => box.value);
  const active = Boolean(query || ticked.length);
  index ??= [...document.querySelectorAll("[data-verdict]")].map(indexed);
  const terms = (query.match(/\p{L}+ \d\S*|\S+/gu) ?? []).map(pattern);
  const matching = index.filter(({ text }) => terms.every((term) => term.test(text)));
  for (const box of boxes) {
    const count = matching.filter(({ verdicts }) => verdicts.includes(box.value)).length;
    box.parentNode.querySelector(".count").textContent = count;
  }
  const kept = matching.filter(({ verdicts }) => !ticked.length || ticked.some((v) => verdicts.includes(v)));
  const phrase = pattern(query);
  if (query) kept.sort((a, b) => rank(a, phrase) - rank(b, phrase));
  for (const { element, home } of index) if (home.nextSibling !== element) home.after(element);
  if (active) found.lastElementChild.append(...kept.map(({ element }) => element));
  const isClaim = ({ verdicts }) => verdicts[0] !== "unchecked";
  const count = kept.filter(isClaim).length, others = kept.length - count;
  found.querySelector("output").value =
    `${count} of ${index.filter(isClaim).length} claims${others ? `, and ${others} not checked` : ""}`;
  found.hidden = !active;
  document.body.classList.toggle("filtered", active);
}

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === form.elements.query || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  form.elements.query.focus();
});
form.hidden = false;
