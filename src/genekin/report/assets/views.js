// The views of one gene, term or gene group, for each command.

const figures = (...some) => html("div", { class: "figures" }, some);
const note = (text) => html("p", { class: "lead" }, text);
const titled = (title, content) => [html("h3", {}, title), content];

function factsOf(record, without) {
  const listed = Object.entries(record).filter(([name, value]) => !without.includes(name) && shown(value) !== "");
  return html("dl", {}, listed.map(([name, value]) => html("div", {}, html("dt", {}, heading(name)), html("dd", {}, shown(value)))));
}

function termGraph(tables, marks, caption) {
  if (!marks.size || !tables.parents.length) return null;
  const parentsOf = (term) => tables.parents.records("term", term).map((edge) => edge.parent);
  const remembered = new Map();
  const cached = (term) => remembered.get(term) ?? remembered.set(term, parentsOf(term)).get(term);
  return figureOf("go_graph", caption, goGraph(marks, cached, (term) => tables.terms.records("term", term)[0].name));
}

// The gene's predictions, with each term's accuracy and each supporting gene's correlation.
function predictionsOf(tables, gene, support) {
  const rows = tables.predictions.records("gene", gene);
  const texts = (name, of) => ({ name, kind: "text", texts: ["", ...rows.map(of)], values: rows.map((_, at) => at + 1) });
  const values = (name, kind, of = (row) => row[name]) => ({ name, kind, values: rows.map(of) });
  const carriers = (row) => support.filter((one) => one.term === row.term).map((one) => `${one.neighbour} ${one.correlation.toFixed(2)}`).join(", ");
  const proteins = tables.predictions.column("interacting_genes")
    ? [values("probability_expression_only", "number"), texts("interacting_genes", (row) => row.interacting_genes)]
    : [];
  return new Table(`${gene.replace(/\W/g, "_")}_functions`, [
    texts("name", (row) => row.name), texts("term", (row) => row.term),
    ...["probability", "base_rate", "lift"].map((name) => values(name, "number")), values("known", "flag"),
    values("term_AUROC", "number", (row) => tables.terms.records("term", row.term)[0].auroc),
    texts("supporting_genes_(correlation)", carriers), ...proteins,
  ]);
}

function enrichmentTerm(tables, term) {
  const rows = tables.enrichment.where("term", term);
  return rows.length ? [tables.enrichment.record(rows[0]).name, tableOf(tables.enrichment, { rows, without: ["name"] })] : null;
}

const VIEWS = {
  predict: {
    gene(tables, gene, facts) {
      const support = tables.support.records("gene", gene);
      const listed = tables.predictions.records("gene", gene);
      const near = tables.neighbours.records("gene", gene).map((one) => ({ name: one.neighbour, correlation: one.correlation, marked: support.some((other) => other.neighbour === one.neighbour) }));
      const links = near.flatMap(({ name }) => tables.neighbours.records("gene", name).filter((one) => near.some((other) => other.name === one.neighbour)).map((one) => [name, one.neighbour]));
      const marks = new Map(listed.map((row) => [row.term, { colour: row.known ? BLUE : ORANGE, note: Number.isNaN(row.probability) ? "" : ` (${row.probability.toFixed(2)})` }]));
      return [
        factsOf(facts, ["gene", facts.input_name === gene && "input_name"]),
        listed.length ? tableOf(predictionsOf(tables, gene, support), { without: ["term"] }) : note("This data supports no specific function for it."),
        figures(
          near.length > 0 && figureOf("neighbourhood", "Nearest genes and their correlations. Filled ones support a listed function.", neighbourhood(gene, near, links)),
          termGraph(tables, marks, "Its terms on the GO graph: blue are known, orange are new.")),
      ];
    },
    term(tables, term) {
      const [facts] = tables.terms.records("term", term);
      const rows = sorted(tables.predictions.where("term", term), tables.predictions.column("lift"), -1);
      const part = (known) => tableOf(tables.predictions, { rows: rows.filter((row) => valueAt(tables.predictions.column("known"), row) === known), without: ["term", "name", "known", "base_rate"] });
      return facts && [
        facts.name, factsOf(facts, ["name"]),
        note(Number.isNaN(facts.auroc) ? "Accuracy is measured for terms of 20 to 1,000 genes." : "AUROC is for held-out genes; chance is 0.5."),
        titled("Candidates", part(false)), titled("Known genes that the data supports", part(true)),
      ];
    },
  },
  compare: {
    gene(tables, gene, facts) {
      const rows = tables.differences.where("gene", gene);
      const points = tables.by_donor.records("gene", gene).filter((point) => point.term === facts.term && point.contrast === facts.group);
      const found = rows.map((row) => tables.differences.record(row)).filter((pair) => pair.q <= 0.05 && pair.group === facts.group).slice(0, 10);
      const marks = new Map(found.map((pair) => [pair.term, { colour: pair.effect > 0 ? BLUE : ORANGE, note: ` (${pair.effect.toFixed(2)})` }]));
      const partners = ["gained", "lost"].flatMap((change) => facts[change].split(", ").filter(Boolean).map((name) => ({ name, marked: change === "gained" })));
      const sides = `blue in ${facts.group}, orange in ${facts.versus}`;
      return [
        factsOf(facts, ["gene", "term", "name", "group", "versus", "effect", "p", "q", "gained", "lost"]),
        rows.length ? tableOf(tables.differences, { rows, without: ["gene", "term"] }) : note("None of its pairs is among those tested and shown here."),
        figures(
          points.length > 0 && figureOf("by_donor", `z with ${facts.name}: ${sides}.`, donorPlot(points, facts.group)),
          partners.length > 0 && figureOf("partners", `Filled partners are closer in ${facts.group}, open ones in ${facts.versus}.`, neighbourhood(gene, partners, [])),
          termGraph(tables, marks, `Its changed terms, by where it follows them more closely: ${sides}.`)),
      ];
    },
    term(tables, term) {
      const [facts] = tables.terms.records("term", term);
      return facts && [facts.name, factsOf(facts, ["name"]), titled("Tested genes", tableOf(tables.differences, { rows: tables.differences.where("term", term), without: ["term", "name"] }))];
    },
  },
  groups: {
    gene(tables, gene, facts) {
      const partners = [["gene_a", "gene_b"], ["gene_b", "gene_a"]].flatMap(([own, other]) => tables.edges.records(own, gene).map((edge) => ({ name: edge[other], marked: true })));
      return [
        factsOf(facts, ["gene", "group", facts.input_name === gene && "input_name"]),
        facts.group ? tableOf(tables.groups, { rows: tables.groups.where("group", facts.group) }) : note("It is in no group."),
        figures(partners.length > 0 && figureOf("partners", "Protein partners in its group (at most 20).", neighbourhood(gene, partners.slice(0, 20), []))),
      ];
    },
    group(tables, group) {
      const [facts] = tables.groups.records("group", group);
      const part = (table) => tableOf(table, { rows: table.where("group", group), without: ["group"] });
      return facts && [`${group} ${facts.name}`, factsOf(facts, ["group", "name"]), titled("Genes", part(tables.genes)), titled("Enrichment", part(tables.enrichment))];
    },
    term: enrichmentTerm,
  },
  enrich: {
    gene(tables, gene) {
      const rows = tables.enrichment.all().filter((row) => valueAt(tables.enrichment.column("genes"), row).split(", ").includes(gene));
      return [tableOf(tables.enrichment, { rows })];
    },
    term: enrichmentTerm,
  },
};

// The title and then the content, or nothing if the run has no such thing.
function viewOf(tables, kind, name) {
  const view = VIEWS[document.body.dataset.command]?.[kind];
  if (!view || kind !== "gene") return view?.(tables, name);
  const [facts] = tables.genes.records("gene", name);
  return facts && [name, ...view(tables, name, facts)];
}
