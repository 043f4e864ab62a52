// Search, and showing the view that the address names.

const MOST_MATCHES = 10;

function searchIndex(tables) {
  const entries = (kind, table, second) => table.all().map((row) => {
    const [name, other] = [kind, second].map((column) => (table.column(column) ? valueAt(table.column(column), row) : ""));
    return { kind, name, other, keys: [name.toLowerCase(), other.toLowerCase()] };
  });
  const terms = new Map(entries("term", tables.terms ?? tables.enrichment, "name").map((entry) => [entry.name, entry]));
  return [...entries("gene", tables.genes, "input_name").filter((entry) => entry.name), ...terms.values()];
}

// Whole names first, then beginnings, then parts; shorter names before longer.
function bestMatches(index, query) {
  const fit = (key) => (key === query ? 0 : key.startsWith(query) ? 1000 + key.length : key.includes(query) ? 2000 + key.length : Infinity);
  const found = index.map((entry) => ({ entry, rank: Math.min(...entry.keys.map(fit)) })).filter(({ rank }) => rank < Infinity);
  return found.sort((a, b) => a.rank - b.rank).slice(0, MOST_MATCHES).map(({ entry }) => entry);
}

function enableSearch(tables) {
  const [box, list] = ["search", "matches"].map((id) => document.getElementById(id));
  if (!box) return;
  const index = searchIndex(tables);
  const option = ({ kind, name, other }) =>
    html("a", { href: addressOf(kind, name) }, kind === "term" ? other : name, html("small", {}, kind === "term" ? name : other && other !== name ? other : "gene"));
  box.oninput = () => {
    const query = box.value.trim().toLowerCase();
    const options = query ? bestMatches(index, query).map(option) : [];
    list.replaceChildren(...(options.length ? options : [html("span", {}, "No gene or term of this run fits.")]));
    list.hidden = !query;
  };
  box.parentElement.onkeydown = (event) => {
    const options = [...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && event.target === box) options[0]?.click();
    if (event.key === "Escape") list.hidden = true;
    if (!step) return;
    event.preventDefault();
    (options[options.indexOf(document.activeElement) + step] ?? box).focus();
  };
  document.addEventListener("click", (event) => (list.hidden ||= event.target !== box));
  if (box.value) box.oninput();
}

function showView(tables) {
  const [kind, name] = [...new URLSearchParams(location.hash.slice(1))][0] ?? [];
  const panel = document.getElementById("view");
  if (!["gene", "term", "group"].includes(kind)) return void (panel.hidden ||= !kind);
  const [title, ...content] = viewOf(tables, kind, name) ?? [name, note(`This run has no such ${kind}.`)];
  panel.replaceChildren(html("a", { href: "#", class: "close" }, "Close"), html("h2", {}, title), ...content.flat());
  panel.hidden = false;
  panel.scrollIntoView();
}

loadTables(document.getElementById("payload").textContent).then((tables) => {
  document.querySelectorAll("figure").forEach(makeSavable);
  document.querySelectorAll("[data-table]").forEach((place) => place.replaceWith(tableOf(tables[place.dataset.table])));
  enableSearch(tables);
  addEventListener("hashchange", () => showView(tables));
  showView(tables);
  document.body.dataset.ready = "yes";
});
