// What the views of a gene, a term or a gene group are made of.

// The script views/COMMAND.js adds a function for each kind of thing that its page can show: gene, term or group.
// The function takes the tables and the thing's name. It returns a title and a list of content, or null if the run
// has no such thing.
const VIEWS = {};
// It adds a function here for each section's `drawing`, which takes the tables and returns a list of content.
const DRAWINGS = {};
// What the command's module in report/ tells its views about the run.
const SETTINGS = JSON.parse(document.getElementById("settings").textContent);

const figures = (...some) => html("div", { class: "figures" }, some);
const note = (text) => html("p", { class: "lead" }, text);
const subheading = (title) => html("h3", {}, title);

// A record's values as a list of facts, without the named ones, the empty ones, and a gene's name said twice.
function factsOf(record, { without }) {
  const list = html("dl", {});
  for (const [name, value] of Object.entries(record)) {
    const repeatsGene = name === "input_name" && value === record.gene;
    if (without.includes(name) || repeatsGene || shown(value) === "") continue;
    list.append(html("div", {}, html("dt", {}, heading(name)), html("dd", {}, shown(value))));
  }
  return list;
}

// The figure of the marked terms on the GO graph. Gene sets of the user's own have no graph.
function termGraph(tables, marks, caption) {
  if (!marks.size || !tables.parents.length) return null;
  // Finding a term's parents reads the whole table, so it is done once for each term.
  const parents = new Map();
  function parentsOf(term) {
    if (!parents.has(term)) {
      const edges = tables.parents.records("term", term);
      parents.set(term, edges.map((edge) => edge.parent));
    }
    return parents.get(term);
  }
  const nameOf = (term) => tables.terms.records("term", term)[0].name;
  return figureOf("go_graph", caption, goGraph(marks, parentsOf, nameOf));
}

// The view of a term on the pages that test enrichment.
function enrichedTermView(tables, term) {
  const rows = tables.enrichment.where("term", term);
  if (!rows.length) return null;
  return {
    title: tables.enrichment.value("name", rows[0]),
    content: [tableOf(tables.enrichment, { rows, without: ["name"] })],
  };
}
