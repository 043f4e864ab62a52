// The views of a gene, a term and one of several lists on the page of an `enrich` run.

const enrichedNote = () => note(`Only sets with q ≤ ${SETTINGS.enrichment.fdr} are enriched.`);

// Of several lists, the table of enrichment begins with only the first. This has a row for each.
DRAWINGS.lists = (tables) => [tableOf(tables.groups)];

VIEWS.gene = (tables, gene) => {
  if (!tables.named_genes.where("gene", gene).length) return null;
  const { enrichment, genes } = tables;
  if (!genes.records("gene", gene).some(({ tested }) => tested)) {
    return { title: gene, content: [note("It was not tested: the name is unknown, or is not in the background.")] };
  }
  const rows = enrichment.all().filter((row) => enrichment.value("genes", row).split(", ").includes(gene));
  const table = enrichmentTable(tables, rows, { without: [], empty: "No listed gene set has it." });
  return { title: gene, content: [subheading("Gene sets that have it"), enrichedNote(), table] };
};

VIEWS.group = (tables, group) => {
  const rows = tables.genes.where("group", group);
  if (!rows.length) return null;
  return {
    title: group,
    content: [
      ...groupEnrichment(tables, group, { empty: "No gene set is listed for it." }),
      subheading("Genes"),
      tableOf(tables.genes, { rows, without: ["group"] }),
    ],
  };
};

VIEWS.term = enrichedTermView;
