// The address holds the filter and the claim, and each entry of the history holds the reader's
// place, so that a link, a reload and Back all show what was there.
history.scrollRestoration = "manual";
const cardOf = (element) => (element.matches("details") ? element : element.querySelector(":scope > .card"));
const ownerOf = (card) => (card.id ? card : card.parentNode);

function store(method, state, search, hash) {
  // Browsers refuse this in some frames, and when it is done too often.
  try {
    history[method](state, "", location.href.split(/[?#]/)[0] + search + hash);
  } catch {}
}

function remember() {
  const top = shown(".claim, .chain, .aside[id], .paper").findLast(
    (element) => element.checkVisibility?.() !== false && element.getBoundingClientRect().top < innerHeight / 3);
  const open = [...document.querySelectorAll(".card[open]")].map((card) => ownerOf(card).id);
  const offset = (top ?? document.documentElement).getBoundingClientRect().top;
  store("replaceState", { open, id: top?.id, offset }, location.search, location.hash);
}

function readFilter() {
  const chosen = new URLSearchParams(location.search);
  form.elements.query.value = chosen.get("query") ?? "";
  boxes.forEach((box) => (box.checked = chosen.getAll("verdict").includes(box.value)));
  filter();
}

function writeFilter() {
  const search = String(new URLSearchParams([...new FormData(form)].filter(([, value]) => value)));
  store("replaceState", null, search && `?${search}`, "");
  filter();
  scrollTo(0, 0);
}

function targetOf(hash) {
  try {
    return document.getElementById(decodeURIComponent(hash.slice(1)));
  } catch {
    return null;
  }
}

// A link must reach its claim even when the filter or a closed chain hides it.
function reveal() {
  const target = targetOf(location.hash);
  if (!target) return;
  if (!found.hidden && !target.closest("#found, body > footer")) {
    store("replaceState", null, "", location.hash);
    form.elements.query.value = "";
    boxes.forEach((box) => (box.checked = false));
    filter();
  }
  for (let details = cardOf(target) ?? target; details; details = details.parentNode.closest("details")) {
    if (details.matches("details")) setOpen(details, true);
  }
  const covered = getComputedStyle(form).position === "sticky" ? form.offsetHeight : 0;
  document.documentElement.style.scrollPaddingTop = `${covered + 10}px`;
  target.scrollIntoView();
}

function restore() {
  const state = history.state;
  readFilter();
  if (!state) return reveal();
  const open = new Set(state.open);
  document.querySelectorAll(".card").forEach((card) => setOpen(card, open.has(ownerOf(card).id)));
  const top = document.getElementById(state.id) ?? document.documentElement;
  scrollBy(0, top.getBoundingClientRect().top - state.offset);
}

addEventListener("click", ({ target }) => {
  const link = target.closest("a"), card = target.closest("summary")?.parentNode;
  if (link) {
    remember();
    // The browser does nothing new for a link to where it already is.
    if (link.getAttribute("href") === location.hash) reveal();
  } else if (card?.matches(".card")) {
    const hash = card.open ? location.hash : `#${encodeURIComponent(ownerOf(card).id)}`;
    build(card);
    store("replaceState", null, location.search, hash);
    setTimeout(remember);
  }
});
addEventListener("popstate", restore);
addEventListener("scrollend", remember);
addEventListener("beforeunload", remember);
form.addEventListener("input", writeFilter);
form.addEventListener("reset", () => setTimeout(writeFilter));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  found.querySelector(".card:not([open]) > summary:is(#found > div > :first-child *)")?.click();
});
restore();
// The font changes the height of every formula above the reader's place.
if (location.hash || history.state) document.fonts.ready.then(restore);
