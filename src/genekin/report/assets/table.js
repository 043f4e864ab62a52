// A table that sorts, filters, turns pages and downloads, on typed columns of any length.

const PAGE_ROWS = 12;
// A table of up to this many rows is shown whole, without pages.
const SHORT_TABLE_ROWS = 24;
// A table of more rows than this has filters.
const UNFILTERED_ROWS = 8;
// Text of more characters than this may wrap.
const LONG_TEXT = 28;
// The columns that list genes, and how many genes of a list are shown.
const GENE_LISTS = ["supporting_genes", "interacting_genes", "family_genes", "gained", "lost", "genes", "top_genes"];
const MOST_LINKED = 12;
// The columns whose cells have several lines, and what parts those in the text.
const LINE_BREAKS = { functions: "; ", reason: "; ", evidence: " | " };

// A cell links to the view of whatever it names.
function cellOf(table, column, row) {
  const value = valueAt(column, row);
  if (column.kind !== "text" || value === "") return html("td", { class: column.kind }, shown(value));
  if (column.name === "gene") return html("td", {}, linkTo("gene", value));
  if (["group", "query"].includes(column.name) && VIEWS.group) return html("td", { class: "label" }, linkTo("group", value));
  if (column.name === "program" && VIEWS.program) return html("td", {}, linkTo("program", value));
  if (["group", "versus"].includes(column.name)) return html("td", { class: "label" }, html("span", {}, value));
  if (column.name === "caution") return html("td", {}, html("mark", {}, value));
  const wrapping = { class: value.length > LONG_TEXT ? "long" : "" };
  // In a table of programs, the name is the program's own, and its term has a column for its name.
  if (column.name === "name" && table.column("term") && !table.column("term_name")) {
    return html("td", wrapping, linkTo("term", table.value("term", row), value));
  }
  if (column.name === "term_name") return html("td", wrapping, linkTo("term", table.value("term", row), value));
  if (column.name === "listed_as") return html("td", wrapping, linkTo("term", table.value("listed_term", row), value));
  if (column.name in LINE_BREAKS) {
    const lines = value.split(LINE_BREAKS[column.name]).map((line) => html("div", {}, line));
    return html("td", { class: value.length > LONG_TEXT ? "lines" : "" }, lines);
  }
  if (GENE_LISTS.includes(column.name)) {
    const genes = value.split(", ");
    return html("td", genes.length > MOST_LINKED / 2 ? { class: "genes" } : wrapping, geneLinks(genes));
  }
  return html("td", wrapping, value);
}

// Links to the first genes of a list, and a button that shows the rest.
function geneLinks(genes, most = MOST_LINKED) {
  const parts = genes.slice(0, most).flatMap((gene) => [", ", linkTo("gene", gene)]).slice(1);
  if (genes.length <= most) return parts;
  const showAll = ({ target }) => target.parentElement.replaceChildren(...geneLinks(genes, genes.length));
  return [...parts, " ", html("button", { onclick: showAll }, `and ${genes.length - most} more`)];
}

// The first click on a heading puts the most interesting rows first.
function startsAscending(column) {
  return column.kind === "text" || isBetterSmall(column);
}

// Which rows are on the screen, how many the filters hide, and which columns filter, since those may be out of sight.
function countText({ start, end, kept, all, settings }) {
  const range = kept ? `${shown(start + 1)}–${shown(end)} of ${shown(kept)}` : "No rows";
  if (kept === all) return range;
  const reasons = settings.length ? ` (${settings.join(", ")})` : "";
  return `${range}, filtered from ${shown(all)}${reasons}`;
}

// The element that shows these rows of a table, without the named columns and those that are empty in all the rows.
// `filters` has the values by which columns are filtered at first. `empty` is said in place of a table without rows.
function tableOf(table, { rows = table.all(), without = [], filters = {}, empty = "There are none." } = {}) {
  if (!rows.length) return html("div", { class: "table", "data-table": table.name }, note(empty));
  const isBlank = (column) => rows.every((row) => shown(valueAt(column, row)) === "");
  const columns = table.columns.filter((column) => !without.includes(column.name) && !isBlank(column));
  const isLong = rows.length > SHORT_TABLE_ROWS;
  const pageRows = isLong ? PAGE_ROWS : SHORT_TABLE_ROWS;
  const hasFilters = rows.length > UNFILTERED_ROWS;

  let ordered = rows; // all rows, as the reader sorted them
  let kept = rows; // those of them that pass the filters
  let page = 0;

  const body = html("tbody", {});
  const count = html("span", { class: "count" });
  const showAll = html("button", { onclick: clearFilters }, "Show all");
  const back = html("button", { onclick: () => showPage(page - 1) }, "Previous");
  const forward = html("button", { onclick: () => showPage(page + 1) }, "Next");
  const download = html("button", { onclick: saveKeptRows }, "Download");
  const byWords = wordsFilter(columns, `Filter ${table.name}`);
  const byColumn = hasFilters ? columns.map((column) => columnFilter(column, rows)) : [];
  byColumn.forEach(({ control }, at) => {
    control.value = filters[columns[at].name] ?? "";
  });
  const allFilters = [byWords, ...byColumn];
  const heads = columns.map((column, at) => {
    const button = html("button", { onclick: () => sortBy(at), title: column.name }, heading(column.name));
    return html("th", { class: column.kind }, button);
  });

  function rowElement(row) {
    return html("tr", {}, columns.map((column) => cellOf(table, column, row)));
  }

  function filterSettings() {
    return byColumn.flatMap(({ control }, at) => (control.value ? [`${heading(columns[at].name)}: ${control.value}`] : []));
  }

  function showPage(number) {
    page = number;
    const start = page * pageRows;
    const end = Math.min(start + pageRows, kept.length);
    body.replaceChildren(...kept.slice(start, end).map(rowElement));
    count.textContent = countText({ start, end, kept: kept.length, all: rows.length, settings: filterSettings() });
    showAll.hidden = kept.length === rows.length;
    back.disabled = start === 0;
    forward.disabled = end === kept.length;
  }

  function applyFilters() {
    const tests = allFilters.flatMap((filter) => filter.tests());
    kept = ordered.filter((row) => tests.every((test) => test(row)));
    for (const { control } of allFilters) control.classList.toggle("set", control.value !== "");
    showPage(0);
  }

  function clearFilters() {
    for (const { control } of allFilters) control.value = "";
    applyFilters();
  }

  function sortBy(at) {
    const before = heads[at].getAttribute("aria-sort");
    const ascending = before ? before === "descending" : startsAscending(columns[at]);
    heads.forEach((head) => head.removeAttribute("aria-sort"));
    heads[at].setAttribute("aria-sort", ascending ? "ascending" : "descending");
    ordered = sorted(rows, columns[at], { ascending });
    applyFilters();
  }

  function saveKeptRows() {
    saveFile(`${fileName(download, table.name)}.tsv`, "text/tab-separated-values", asTsv(table.columns, kept));
  }

  applyFilters();
  const tools = [hasFilters && byWords.control, count, showAll, isLong && back, isLong && forward, download];
  const filterRow = hasFilters && html("tr", { class: "filters" }, byColumn.map(({ control }) => html("th", {}, control)));
  const grid = html("table", {}, html("thead", {}, html("tr", {}, heads), filterRow), body);
  return html(
    "div",
    { class: "table", "data-table": table.name, oninput: applyFilters },
    html("div", { class: "tools" }, tools),
    html("div", { class: "scroll" }, grid),
  );
}
