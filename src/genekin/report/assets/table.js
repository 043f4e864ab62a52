// A table that sorts, filters, turns pages and downloads, on typed columns of any length.

const PAGE_ROWS = 12;
// A table of up to this many rows is shown whole, without pages or a filter.
const SHORT_TABLE_ROWS = 24;
// Text of more characters than this may wrap.
const LONG_TEXT = 28;
// The columns that list genes, and how many genes of a list are shown.
const GENE_LISTS = ["supporting_genes", "interacting_genes", "family_genes", "gained", "lost", "genes", "top_genes"];
const MOST_LINKED = 12;
// The columns whose cells have several lines, and what parts those in the text.
const LINE_BREAKS = { functions: "; ", evidence: " | " };

// A cell links to the view of whatever it names.
function cellOf(table, column, row) {
  const value = valueAt(column, row);
  if (column.kind !== "text" || value === "") return html("td", { class: column.kind }, shown(value));
  if (column.name === "gene") return html("td", {}, linkTo("gene", value));
  if (column.name === "group" && VIEWS.group) return html("td", {}, linkTo("group", value));
  if (column.name === "program" && VIEWS.program) return html("td", {}, linkTo("program", value));
  if (["group", "versus"].includes(column.name)) return html("td", { class: "label", title: value }, value);
  const wrapping = { class: value.length > LONG_TEXT ? "long" : "" };
  if (column.name === "name" && table.column("term")) {
    return html("td", wrapping, linkTo("term", table.value("term", row), value));
  }
  if (column.name === "listed_as") return html("td", wrapping, linkTo("term", table.value("listed_term", row), value));
  if (column.name in LINE_BREAKS) {
    const lines = value.split(LINE_BREAKS[column.name]).map((line) => html("div", {}, line));
    return html("td", { class: value.length > LONG_TEXT ? "lines" : "" }, lines);
  }
  if (GENE_LISTS.includes(column.name)) return html("td", wrapping, geneLinks(value.split(", ")));
  return html("td", wrapping, value);
}

function geneLinks(genes) {
  const parts = [];
  for (const gene of genes.slice(0, MOST_LINKED)) {
    if (parts.length) parts.push(", ");
    parts.push(linkTo("gene", gene));
  }
  if (genes.length > MOST_LINKED) parts.push(` and ${genes.length - MOST_LINKED} more`);
  return parts;
}

// The first click on a heading puts the most interesting rows first: small p-values, but large scores.
function startsAscending(column) {
  return column.kind === "text" || ["p", "q"].includes(column.name);
}

// The element that shows these rows of a table, without the named columns and those that are empty in all the rows.
function tableOf(table, { rows = table.all(), without = [] } = {}) {
  const isBlank = (column) => rows.length > 0 && rows.every((row) => shown(valueAt(column, row)) === "");
  const columns = table.columns.filter((column) => !without.includes(column.name) && !isBlank(column));
  const isLong = rows.length > SHORT_TABLE_ROWS;
  const pageRows = isLong ? PAGE_ROWS : SHORT_TABLE_ROWS;

  let ordered = rows; // all rows, as the reader sorted them
  let kept = rows; // those of them that pass the filter
  let page = 0;

  const body = html("tbody", {});
  const count = html("span", {});
  const back = html("button", { onclick: () => showPage(page - 1) }, "Previous");
  const forward = html("button", { onclick: () => showPage(page + 1) }, "Next");
  const download = html("button", { onclick: saveKeptRows }, "Download");
  const filter = html("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": `Filter ${table.name}`,
    oninput: applyFilter,
  });
  const heads = columns.map((column, at) => {
    const button = html("button", { onclick: () => sortBy(at), title: column.name }, heading(column.name));
    return html("th", { class: column.kind }, button);
  });

  function rowElement(row) {
    return html("tr", {}, columns.map((column) => cellOf(table, column, row)));
  }

  function showPage(number) {
    page = number;
    const start = page * pageRows;
    const end = Math.min(start + pageRows, kept.length);
    body.replaceChildren(...kept.slice(start, end).map(rowElement));
    count.textContent = kept.length ? `${shown(start + 1)}–${shown(end)} of ${shown(kept.length)}` : "No rows";
    back.disabled = start === 0;
    forward.disabled = end === kept.length;
  }

  function applyFilter() {
    kept = matching(columns, ordered, filter.value);
    showPage(0);
  }

  function sortBy(at) {
    const before = heads[at].getAttribute("aria-sort");
    const ascending = before ? before === "descending" : startsAscending(columns[at]);
    heads.forEach((head) => head.removeAttribute("aria-sort"));
    heads[at].setAttribute("aria-sort", ascending ? "ascending" : "descending");
    ordered = sorted(rows, columns[at], { ascending });
    applyFilter();
  }

  function saveKeptRows() {
    saveFile(`${table.name}.tsv`, "text/tab-separated-values", asTsv(table.columns, kept));
  }

  showPage(0);
  const tools = isLong ? [filter, count, back, forward, download] : [count, download];
  const grid = html("table", {}, html("thead", {}, html("tr", {}, heads)), body);
  return html(
    "div",
    { class: "table", "data-table": table.name },
    html("div", { class: "tools" }, tools),
    rows.length > 0 && html("div", { class: "scroll" }, grid),
  );
}
