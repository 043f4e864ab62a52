// What the views of several pages show of terms: their graph, their descendants and their enrichment.

// A term with more descendants than this has their links folded away.
const MOST_UNFOLDED_TERMS = 12;

// The figure of the marked terms on the GO graph. Gene sets of the user's own have no graph.
function termGraph(tables, { title, marks, key, caption = "" }) {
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
  return figureOf("go_graph", caption, goGraph({ title, marks, key, parentsOf, nameOf }));
}

// The term's children, then their children, and so on.
function descendantsOf({ parents }, term) {
  const seen = new Set([term]);
  let generation = parents.length ? [term] : [];
  while (generation.length) {
    const children = parents.whereAny("parent", new Set(generation)).map((row) => parents.value("term", row));
    generation = distinct(children).filter((child) => !seen.has(child));
    generation.forEach((child) => seen.add(child));
  }
  return [...seen].slice(1);
}

// The pages that test enrichment have no table of terms but that of their tests.
function termLinks({ enrichment, terms = enrichment }, ids) {
  const names = new Map(terms.all().map((row) => [terms.value("term", row), terms.value("name", row)]));
  return html("ul", { class: "term-links" }, ids.map((term) => html("li", {}, linkTo("term", term, names.get(term)))));
}

// Links to the term's descendants, the nearest first. Many are folded away.
function descendantLinks(tables, descendants) {
  if (!descendants.length) return [];
  const summary = html("summary", {}, `Its descendants, which are included below (${shown(descendants.length)})`);
  const attributes = descendants.length <= MOST_UNFOLDED_TERMS ? { open: "" } : {};
  return [html("details", attributes, summary, termLinks(tables, descendants))];
}

// These rows of the table of enrichment, with the redundant sets filtered out until the reader asks for them.
function enrichmentTable({ enrichment }, rows, { without, empty }) {
  return tableOf(enrichment, { rows, without: [...without, "representative"], filters: { redundant: "no" }, empty });
}

// The view of a term on the pages that test enrichment.
function enrichedTermView(tables, term) {
  const { enrichment } = tables;
  const rows = enrichment.where("term", term);
  if (!rows.length) return null;
  const tableOfRows = (some) => tableOf(enrichment, { rows: some, without: ["representative", "redundant"] });
  const content = [tableOfRows(rows)];
  for (const { representative, group, program } of rows.map((row) => enrichment.record(row))) {
    if (!representative || representative === term) continue;
    const link = linkTo("term", representative, enrichment.records("term", representative)[0]?.name);
    const subject = group ?? program ? `In ${group ?? program} it` : "It";
    content.push(html("p", { class: "lead" }, `${subject} is folded under `, link, ", which has much the same genes."));
  }
  const folded = enrichment.where("representative", term).filter((row) => !rows.includes(row));
  if (folded.length) content.push(subheading("Sets that are folded under it"), tableOfRows(folded));
  const descendants = descendantsOf(tables, term);
  if (descendants.length) {
    const below = tableOfRows(enrichment.whereAny("term", new Set(descendants)));
    content.push(subheading("Narrower terms that the run lists"), ...descendantLinks(tables, descendants), below);
  }
  return { title: enrichment.value("name", rows[0]), content };
}

// The sets that are enriched in one group or list: a figure of the strongest, and the table of all.
function groupEnrichment(tables, group, { empty }) {
  const { fdr, top } = SETTINGS.enrichment;
  const rows = tables.enrichment.where("group", group);
  const enriched = rows.map((row) => tables.enrichment.record(row)).filter(({ q, redundant }) => q <= fdr && !redundant);
  const content = [subheading("Enrichment"), enrichmentTable(tables, rows, { without: ["group", "caution"], empty })];
  if (!enriched.length) return content;
  const dots = enriched.slice(0, top).map(({ term, name, fold }) => ({
    label: name,
    address: addressOf("term", term),
    value: fold,
    colour: BLUE,
  }));
  const drawing = dotChart({ title: `Sets enriched in ${group}`, rows: dots, axisTitle: "Fold enrichment" });
  const caption = `${someOf(dots.length, enriched.length, "enriched sets")}, by q, without redundant ones.`;
  return [...content, figures(figureOf("enrichment", caption, drawing))];
}
