const form = document.getElementById("filters");
const claims = [...document.querySelectorAll("article.claim")];

function filter() {
  const chosen = new FormData(form);
  const verdicts = chosen.getAll("verdict");
  const words = chosen.get("query").toLowerCase().split(/\s+/).filter(Boolean);
  const active = verdicts.length > 0 || words.length > 0 || chosen.has("unexpected");
  for (const item of document.querySelectorAll("[data-verdict]")) {
    const { verdict, expected, text } = item.dataset;
    item.hidden =
      (verdicts.length > 0 && !verdicts.includes(verdict)) ||
      (chosen.has("unexpected") && expected === "true") ||
      !words.every((word) => `${text} ${verdict}`.toLowerCase().includes(word));
  }
  for (const holder of document.querySelectorAll("[data-holds-claims]")) {
    holder.hidden = active && !holder.querySelector("[data-verdict]:not([hidden])");
  }
  document.body.classList.toggle("filtered", active);
  const shown = claims.filter((claim) => !claim.hidden).length;
  form.elements.count.value = active ? `${shown} of ${claims.length} claims` : "";
}

// A link must reach its claim even when a filter or a closed section hides it.
function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!target) return;
  if (target.closest("[hidden], .filtered .aside")) {
    form.reset();
    filter();
  }
  target.closest("details")?.setAttribute("open", "");
  target.scrollIntoView();
}

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details:not([open], .export, .trials, .tile *)")];
  openedForPrint.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => openedForPrint.forEach((details) => (details.open = false)));
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) reveal(link.getAttribute("href"));
});
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
reveal(location.hash);
