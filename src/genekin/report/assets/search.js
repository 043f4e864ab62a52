// The box that finds a gene, a program, a group or a term.

const MOST_MATCHES = 10;
// Added to a match's rank, so that whole names come first, then beginnings, then parts. No name is this long.
const RANK_OF_BEGINNING = 1000;
const RANK_OF_PART = 2000;
const ARROW_STEPS = { ArrowDown: 1, ArrowUp: -1 };

// What stands for a group is a query on the page of `similar`, and a list on that of `enrich`.
const kindWord = (kind) => (kind === "group" && SETTINGS.group_word) || kind;

// An entry for each thing of a kind in a table. It is found by its own name, and by those in `otherColumn`.
function entriesOf(table, kind, otherColumn) {
  if (!table || !VIEWS[kind]) return [];
  const entries = new Map();
  for (const row of table.all()) {
    const name = table.value(kind, row);
    const otherName = table.column(otherColumn) ? table.value(otherColumn, row) : "";
    if (!entries.has(name)) entries.set(name, { kind, name, otherNames: new Set() });
    if (otherName && otherName !== name) entries.get(name).otherNames.add(otherName);
  }
  entries.delete("");
  const keysOf = ({ name, otherNames }) => [name, ...otherNames].map((key) => key.toLowerCase());
  return [...entries.values()].map((entry) => ({ ...entry, keys: keysOf(entry) }));
}

// Lower is better, and among equals the shorter name is better. A part of a gene's symbol says nothing of the gene.
function rankOf(key, query, kind) {
  if (key === query) return 0;
  if (key.startsWith(query)) return RANK_OF_BEGINNING + key.length;
  if (kind !== "gene" && key.includes(query)) return RANK_OF_PART + key.length;
  return Infinity;
}

function matchesOf(entries, query) {
  const matches = [];
  for (const entry of entries) {
    const rank = Math.min(...entry.keys.map((key) => rankOf(key, query, entry.kind)));
    if (rank < Infinity) matches.push({ ...entry, rank });
  }
  return matches.sort((a, b) => a.rank - b.rank);
}

// A term is listed by its name, with its id beside it. Anything else has its other names beside it, or its kind.
function matchLink({ kind, name, otherNames }) {
  const link = (text, aside) => html("a", { href: addressOf(kind, name) }, text, html("small", {}, aside));
  const others = [...otherNames].join(", ");
  if (kind === "term" && others) return link(others, name);
  return link(name, others || kindWord(kind));
}

// Enter opens only what has the very name that was typed, and only if nothing else of its kind has that name too.
function isCertain([first, second]) {
  return first?.rank === 0 && !(second?.rank === 0 && second.kind === first.kind);
}

function matchList(matches, typed) {
  const lines = matches.slice(0, MOST_MATCHES).map(matchLink);
  if (matches[0]?.rank !== 0) {
    const offer = matches.length ? " Names with these letters:" : "";
    lines.unshift(html("span", {}, `Nothing here is named “${typed}”. ${SETTINGS.absent_gene}${offer}`));
  }
  const unlisted = matches.length - MOST_MATCHES;
  if (unlisted > 0) lines.push(html("span", {}, `And ${shown(unlisted)} more. Type on to narrow them.`));
  return lines;
}

function enableSearch(tables) {
  const box = document.getElementById("search");
  const list = document.getElementById("matches");
  if (!box) return;
  const entries = [
    ...entriesOf(tables.named_genes, "gene", "input_name"),
    ...entriesOf(tables.programs, "program", "name"),
    ...entriesOf(tables.groups, "group", "name"),
    ...entriesOf(tables.terms ?? tables.enrichment, "term", "name"),
  ];
  const kinds = distinct(entries.map(({ kind }) => kindWord(kind))).join(", ").replace(/, (\w+)$/, " or $1");
  if (kinds) box.placeholder = `Search for a ${kinds}`;

  function listMatches() {
    const typed = box.value.trim();
    const matches = typed ? matchesOf(entries, typed.toLowerCase()) : [];
    list.replaceChildren(...matchList(matches, typed));
    list.hidden = !typed;
    return matches;
  }

  function followKey(event) {
    if (event.key === "Enter" && event.target === box && isCertain(listMatches())) list.querySelector("a").click();
    if (event.key === "Escape") list.hidden = true;
    if (event.key in ARROW_STEPS) {
      event.preventDefault();
      const links = [...list.querySelectorAll("a")];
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
