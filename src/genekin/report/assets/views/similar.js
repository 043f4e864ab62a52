// The views of a gene and of a query on the page of a `similar` run. The search box offers queries as groups.

VIEWS.gene = (tables, gene) => {
  if (!tables.named_genes.where("gene", gene).length) return null;
  // A name that is no gene's has only its row among the seeds.
  const unknownSeeds = tables.seeds.where("input_name", gene).filter((row) => !tables.seeds.value("gene", row));
  const content = [];
  for (const [title, table] of [["As a seed", tables.seeds], ["As a candidate", tables.candidates]]) {
    const rows = [...table.where("gene", gene), ...(table === tables.seeds ? unknownSeeds : [])];
    if (rows.length) content.push(subheading(title), tableOf(table, { rows, without: ["gene"] }));
  }
  if (!content.length) content.push(note("It is expressed here, but is not among the listed candidates."));
  return { title: gene, content };
};

VIEWS.group = (tables, query) => {
  if (!tables.groups.where("group", query).length) return null;
  // The tables of a lone query have no column for its name.
  const rowsOf = (table) => (table.column("query") ? table.where("query", query) : table.all());
  const partOf = (table) => tableOf(table, { rows: rowsOf(table), without: ["query"] });
  const [row] = rowsOf(tables.queries);
  return {
    title: query,
    content: [
      factsOf(tables.queries.record(row), { without: ["query", "top_genes"] }),
      subheading("Candidates"),
      note(`${someOf(rowsOf(tables.candidates).length, tables.queries.value("ranked", row), "ranked genes")}.`),
      partOf(tables.candidates),
      subheading("Seeds"),
      partOf(tables.seeds),
    ],
  };
};
