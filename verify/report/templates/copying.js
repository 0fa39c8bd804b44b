// A browser copies a formula as its bare symbols, so that a fraction loses its bar.
function linear(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  const parts = [...node.childNodes].map(linear), whole = parts.join("");
  const grouped = (text = "") => (/^(\p{L}[′*∗]*|[\d.]+|.)$/u.test(text.trim()) ? text.trim() : `(${text.trim()})`);
  const [base, first, second] = parts;
  const raised = (text = "") => (/^[′∗]+$/.test(text) ? text : `^${grouped(text)}`);
  // What follows a fraction or a script must not seem to be part of it.
  const beside = (sibling) => sibling && !/^m(o|space|text)$/.test(sibling.localName);
  const space = node.nextSibling && node.nextSibling.localName !== "mo" && first !== "′" ? " " : "";
  switch (node.localName) {
    case "mfrac": {
      const quotient = `${grouped(base)}/${grouped(first)}`;
      const isAlone = !beside(node.previousSibling) && !beside(node.nextSibling) && node.nextSibling?.localName !== "mspace";
      return isAlone ? quotient : `(${quotient})`;
    }
    case "msqrt": return `sqrt(${whole.trim()})`;
    case "msub": return `${base}_${grouped(first)}${space}`;
    case "msup": return `${base}${raised(first)}${space}`;
    case "msubsup": return `${base}_${grouped(first)}${raised(second)}${space}`;
    case "munder": return `${base}_${grouped(first)} `;
    case "munderover": return `${base}_${grouped(first)}${raised(second)} `;
    case "mover": return base + ({ "ˆ": "\u0302", "˜": "\u0303", "¯": "\u0304" }[first] ?? "");
    case "mspace": return parseFloat(node.getAttribute("width")) > 0.1 ? " " : "";
    case "mo": return parseFloat(node.getAttribute("lspace")) > 0 ? ` ${whole} ` : whole;
    default: return whole;
  }
}

// The text of what is shown of this node and selected. A formula is taken whole.
function selected(node, range) {
  if (!range.intersectsNode(node)) return "";
  if (node.nodeType === Node.TEXT_NODE) {
    const end = node === range.endContainer ? range.endOffset : node.length;
    return node.data.slice(node === range.startContainer ? range.startOffset : 0, end).replace(/\s+/g, " ");
  }
  if (node.localName === "math") return linear(node);
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches("noscript, script, svg, button, [hidden]")) return "";
  const children = node.matches("details:not([open])") ? [node.firstElementChild] : [...node.childNodes];
  const text = children.map((child) => selected(child, range)).join("");
  return getComputedStyle(node).display.startsWith("inline") ? text : `\n${text}\n`;
}

addEventListener("copy", (event) => {
  const range = getSelection().rangeCount && getSelection().getRangeAt(0);
  if (!range || range.collapsed) return;
  const inside = range.commonAncestorContainer, element = inside.parentElement && (inside.closest ? inside : inside.parentElement);
  const root = element?.closest("math") ?? element;
  if (!root || ![root, ...root.querySelectorAll("math")].some((e) => e.localName === "math" && range.intersectsNode(e))) return;
  const text = selected(root, range).replace(/[ \u00a0]+/g, " ").replace(/\s*\n\s*/g, "\n");
  event.clipboardData.setData("text/plain", text.trim());
  event.preventDefault();
});

addEventListener("click", async ({ target: button }) => {
  if (!button.dataset?.copy) return;
  const source = button.parentNode.querySelector(`[data-copied=${button.dataset.copy}]`);
  const label = (button.dataset.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    // With no clipboard, the text is left selected for the reader to copy.
    source.closest("details").open = true;
    getSelection().selectAllChildren(source);
    button.textContent = "Selected: now copy it";
  }
  setTimeout(() => (button.textContent = label), 2000);
});
