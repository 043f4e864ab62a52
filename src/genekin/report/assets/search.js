// The box that finds a gene or a term.

const MOST_MATCHES = 10;
// Added to a match's rank, so that whole names come first, then beginnings, then parts. No name is this long.
const RANK_OF_BEGINNING = 1000;
const RANK_OF_PART = 2000;
const ARROW_STEPS = { ArrowDown: 1, ArrowUp: -1 };

// An entry for each gene or term of a table. It is found by its own name, and by those in `otherColumn`.
function entriesOf(table, kind, otherColumn) {
  const entries = new Map();
  for (const row of table.all()) {
    const name = table.value(kind, row);
    const otherName = table.column(otherColumn) ? table.value(otherColumn, row) : "";
    const earlierKeys = entries.get(name)?.keys ?? [name.toLowerCase()];
    const keys = [...earlierKeys, otherName.toLowerCase()];
    if (name) entries.set(name, { kind, name, otherName, keys });
  }
  return [...entries.values()];
}

// Lower is better, and among equals the shorter name is better.
function rankOf(key, query) {
  if (key === query) return 0;
  if (key.startsWith(query)) return RANK_OF_BEGINNING + key.length;
  if (key.includes(query)) return RANK_OF_PART + key.length;
  return Infinity;
}

function bestMatches(entries, query) {
  const matches = [];
  for (const entry of entries) {
    const rank = Math.min(...entry.keys.map((key) => rankOf(key, query)));
    if (rank < Infinity) matches.push({ entry, rank });
  }
  matches.sort((a, b) => a.rank - b.rank);
  return matches.slice(0, MOST_MATCHES).map(({ entry }) => entry);
}

// A term is listed by its name, with its id beside it. A gene has its name in the input beside it, if that differs.
function matchLink({ kind, name, otherName }) {
  const link = (text, aside) => html("a", { href: addressOf(kind, name) }, text, html("small", {}, aside));
  if (kind === "term") return link(otherName, name);
  return link(name, otherName && otherName !== name ? otherName : "gene");
}

function enableSearch(tables) {
  const box = document.getElementById("search");
  const list = document.getElementById("matches");
  if (!box) return;
  if (tables.programs) box.placeholder = "Search for a gene, a term or a program";
  const entries = [
    ...entriesOf(tables.named_genes ?? tables.genes, "gene", "input_name"),
    ...(tables.programs ? entriesOf(tables.programs, "program", "name") : []),
    ...entriesOf(tables.terms ?? tables.enrichment, "term", "name"),
  ];

  function listMatches() {
    const query = box.value.trim().toLowerCase();
    const links = query ? bestMatches(entries, query).map(matchLink) : [];
    if (links.length) list.replaceChildren(...links);
    else list.replaceChildren(html("span", {}, "No gene or term of this run fits."));
    list.hidden = !query;
  }

  function followKey(event) {
    const links = [...list.querySelectorAll("a")];
    if (event.key === "Enter" && event.target === box) links[0]?.click();
    if (event.key === "Escape") list.hidden = true;
    if (event.key in ARROW_STEPS) {
      event.preventDefault();
      const next = links[links.indexOf(document.activeElement) + ARROW_STEPS[event.key]];
      (next ?? box).focus();
    }
  }

  box.oninput = listMatches;
  box.parentElement.onkeydown = followKey;
  document.addEventListener("click", (event) => {
    if (event.target !== box) list.hidden = true;
  });
  // The reader may have begun to type while the tables were loading.
  if (box.value) listMatches();
}
