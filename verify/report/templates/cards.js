// A closed card holds its contents as text, which becomes elements when it is first opened.
function build(details) {
  const waiting = details.querySelector(":scope > noscript");
  if (!waiting) return;
  waiting.outerHTML = waiting.textContent;
  for (const part of details.querySelectorAll("[data-packed]")) {
    part.outerHTML = inflate(part.dataset.packed);
  }
}

function setOpen(details, isOpen) {
  if (isOpen) build(details);
  details.open = isOpen;
}

const shown = (selector) => [...document.querySelectorAll(selector)].filter((element) =>
  !document.body.classList.contains("filtered") || element.closest("#found"));

addEventListener("toggle", ({ target }) => target.open && build(target), true);

const openAll = document.getElementById("filters").elements.all;
openAll.addEventListener("click", () => {
  const opening = document.body.classList.toggle("all-open");
  shown(".card").forEach((card) => setOpen(card, opening));
  openAll.textContent = opening ? "Close all" : "Open all";
});

let openedForPrint = [];
addEventListener("beforeprint", () => {
  shown("details").forEach(build);
  openedForPrint = shown("details:not([open], .export, .trials, .review *)");
  openedForPrint.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => openedForPrint.forEach((details) => (details.open = false)));

// In a graph, the arrows into the box that is pointed at stand out, with all that lead on from it.
function trace({ target }) {
  const arrows = [...(target.closest?.(".graph")?.querySelectorAll(".arrow") ?? [])];
  const id = target.closest?.("[data-box]")?.dataset.box, reached = new Set([id]);
  for (const from of reached) arrows.forEach(({ dataset }) => dataset.from === from && reached.add(dataset.to));
  for (const { classList, dataset } of arrows) {
    classList.toggle("faint", Boolean(id) && dataset.to !== id && !reached.has(dataset.from));
  }
}
addEventListener("mouseover", trace);
addEventListener("focusin", trace);
