// A table that sorts, filters, turns pages and downloads, on typed columns of any length.

const PAGE_ROWS = 12;
const GENE_LISTS = ["supporting_genes", "interacting_genes", "gained", "lost", "genes"];
const MOST_LINKED = 12;

function cellOf(table, column, row) {
  const value = valueAt(column, row);
  if (column.kind !== "text" || value === "") return html("td", { class: column.kind }, shown(value));
  const long = { class: value.length > 28 ? "long" : "" };
  if (column.name === "gene") return html("td", {}, linkTo("gene", value));
  if (column.name === "group" && document.body.dataset.command === "groups") return html("td", {}, linkTo("group", value));
  if (["group", "versus"].includes(column.name)) return html("td", { class: "label", title: value }, value);
  if (column.name === "name" && table.column("term")) return html("td", long, linkTo("term", valueAt(table.column("term"), row), value));
  if (!GENE_LISTS.includes(column.name)) return html("td", long, value);
  const genes = value.split(", ");
  const links = genes.slice(0, MOST_LINKED).flatMap((gene, at) => [at ? ", " : "", linkTo("gene", gene)]);
  return html("td", long, links, genes.length > MOST_LINKED && ` and ${genes.length - MOST_LINKED} more`);
}

// Every word must occur in some text of the row.
function matching(columns, rows, query) {
  const texts = columns.filter((column) => column.kind === "text");
  return query.toLowerCase().split(/\s+/).filter(Boolean).reduce((kept, word) => {
    const fits = texts.map((column) => (column.lower ??= column.texts.map((text) => text.toLowerCase())).map((text) => text.includes(word)));
    return kept.filter((row) => texts.some((column, at) => fits[at][column.values[row]]));
  }, rows);
}

// Missing values come last in either direction.
function sorted(rows, column, direction) {
  let key = (row) => column.values[row];
  if (column.kind === "text") {
    const { compare } = new Intl.Collator("en", { numeric: true });
    const ranks = [];
    [...column.texts.keys()].sort((a, b) => compare(column.texts[a], column.texts[b])).forEach((code, rank) => (ranks[code] = column.texts[code] ? rank : NaN));
    key = (row) => ranks[column.values[row]];
  }
  return [...rows].sort((a, b) => Number.isNaN(key(a)) - Number.isNaN(key(b)) || direction * (key(a) - key(b)));
}

// As the run's own files: text that a spreadsheet would run gets a leading apostrophe.
function asTsv(columns, rows) {
  const field = (value) => {
    if (typeof value === "number") return Number.isNaN(value) ? "" : String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
    if (typeof value === "boolean") return value ? "True" : "False";
    const text = /^'*[=+\-@\t\r]/.test(value) ? `'${value}` : value;
    return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = rows.map((row) => columns.map((column) => field(valueAt(column, row))).join("\t"));
  return [columns.map((column) => field(column.name)).join("\t"), ...lines, ""].join("\n");
}

function tableOf(table, { rows = table.all(), without = [] } = {}) {
  const isBlank = (column) => rows.length && rows.every((row) => shown(valueAt(column, row)) === "");
  const columns = table.columns.filter((column) => !without.includes(column.name) && !isBlank(column));
  const pageRows = rows.length <= 2 * PAGE_ROWS ? 2 * PAGE_ROWS : PAGE_ROWS;
  let [ordered, kept, page] = [rows, rows, 0];
  const [body, count] = [html("tbody", {}), html("span", {})];
  const turn = (step, label) => html("button", { onclick: () => draw(page + step) }, label);
  const [back, forward] = [turn(-1, "Previous"), turn(1, "Next")];
  const filter = html("input", { type: "search", placeholder: "Filter", "aria-label": `Filter ${table.name}`, oninput: refilter });
  const onclick = () => saveFile(`${table.name}.tsv`, "text/tab-separated-values", asTsv(table.columns, kept));
  const heads = columns.map((column, at) => html("th", { class: column.kind }, html("button", { onclick: () => sortBy(at), title: column.name }, heading(column.name))));

  function draw(number) {
    page = number;
    const some = kept.slice(page * pageRows, (page + 1) * pageRows);
    body.replaceChildren(...some.map((row) => html("tr", {}, columns.map((column) => cellOf(table, column, row)))));
    count.textContent = some.length ? `${shown(page * pageRows + 1)}–${shown(page * pageRows + some.length)} of ${shown(kept.length)}` : "No rows";
    back.disabled = page === 0;
    forward.disabled = (page + 1) * pageRows >= kept.length;
  }

  function refilter() {
    kept = matching(columns, ordered, filter.value);
    draw(0);
  }

  function sortBy(at) {
    const before = heads[at].getAttribute("aria-sort");
    const ascending = before ? before === "descending" : columns[at].kind === "text" || ["p", "q"].includes(columns[at].name);
    heads.forEach((head) => head.removeAttribute("aria-sort"));
    heads[at].setAttribute("aria-sort", ascending ? "ascending" : "descending");
    ordered = sorted(rows, columns[at], ascending ? 1 : -1);
    refilter();
  }

  draw(0);
  const isLong = rows.length > pageRows;
  const tools = html("div", { class: "tools" }, isLong && filter, count, isLong && back, isLong && forward, html("button", { onclick }, "Download"));
  const grid = html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, heads)), body));
  return html("div", { class: "table", "data-table": table.name }, tools, rows.length > 0 && grid);
}
