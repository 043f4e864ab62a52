// The networks on the page of a `groups` run, and its views of a gene, a gene group and a term.

// The page opens with the networks of so many groups. Every group has its own in its view.
const FIRST_NETWORKS = 2;
// The radius of a gene's dot: the least, and what the highest score adds.
const NETWORK_DOT = { least: 3, growth: 4 };
const UNLISTED_ENRICHMENT =
  "It was not selected, and the run lists enriched sets for selected groups or, where none can be selected, for the " +
  "first few. To test it, give its genes to genekin enrich, with this run as --background.";

const groupTitle = ({ group, name }) => `${group} ${name}`;
// A figure may be saved and shown on its own, so its title carries the caution.
const figureTitle = (facts) => (facts.caution ? `${groupTitle(facts)} (${facts.caution})` : groupTitle(facts));

// Runs before format 3 mark no group.
function groupCaution(facts) {
  if (!facts.caution) return [];
  const meaning = "Its change does not hold within cell states, so it may only reflect which cells each label has.";
  return [caution(`${facts.group} ${facts.caution}. ${meaning}`)];
}

// Linked genes side by side, which keeps edges short.
function inRingOrder(genes, links) {
  const partners = new Map(genes.map(({ gene }) => [gene, []]));
  for (const [one, other] of links) {
    partners.get(one).push(other);
    partners.get(other).push(one);
  }
  const reached = new Set();
  function visit(gene) {
    if (reached.has(gene)) return;
    reached.add(gene);
    partners.get(gene).forEach(visit);
  }
  genes.forEach(({ gene }) => visit(gene));
  const order = [...reached];
  return [...genes].sort((a, b) => order.indexOf(a.gene) - order.indexOf(b.gene));
}

// Of many genes, those with an edge come before those without, and then those of higher score.
function networkFigure(tables, facts) {
  const members = tables.genes.records("group", facts.group);
  members.sort((a, b) => (b.partners > 0) - (a.partners > 0) || b.score - a.score);
  const drawn = members.slice(0, SETTINGS.ring_genes);
  const names = new Set(drawn.map(({ gene }) => gene));
  const edges = tables.edges.records("group", facts.group).map(({ gene_a, gene_b }) => [gene_a, gene_b]);
  const links = edges.filter((ends) => ends.every((gene) => names.has(gene)));
  const highest = Math.max(...drawn.map(({ score }) => score)) || 1;
  const genes = inRingOrder(drawn, links).map(({ gene, score, partners }) => ({
    name: gene,
    marked: partners > 0,
    radius: NETWORK_DOT.least + NETWORK_DOT.growth * Math.sqrt(score / highest),
  }));
  const key = { [BLUE]: "has an edge (larger: higher score)" };
  if (genes.some(({ marked }) => !marked)) key[OPEN] = "has none";
  const caption = `${someOf(drawn.length, members.length, "genes")}, with ${shown(links.length)} of the ${shown(edges.length)} protein edges.`;
  return figureOf(`${facts.group}_network`, caption, geneRing({ title: figureTitle(facts), genes, links, key }));
}

function activityFigure({ activity }, facts) {
  const shares = activity.records("group", facts.group);
  if (shares.length < 2) return null;
  const rows = shares.map(({ label, share }) => ({ label, value: 100 * share, colour: BLUE }));
  const drawing = dotChart({ title: figureTitle(facts), rows, axisTitle: "Share of all groups' activity (%)" });
  return figureOf("activity", "Its activity under each label.", drawing);
}

DRAWINGS.networks = (tables) => allRecords(tables.groups).slice(0, FIRST_NETWORKS).map((facts) => networkFigure(tables, facts));

function partnersFigure(tables, gene) {
  // An edge is listed once, so the gene may be at either end of it.
  const names = [
    ...tables.edges.records("gene_a", gene).map((edge) => edge.gene_b),
    ...tables.edges.records("gene_b", gene).map((edge) => edge.gene_a),
  ];
  if (!names.length) return null;
  const genes = names.slice(0, SETTINGS.ring_genes).map((name) => ({ name, marked: true }));
  const drawing = geneRing({ title: `Protein partners of ${gene}`, hub: gene, genes, key: { [BLUE]: "partner in its group" } });
  const rest = genes.length < names.length ? " All are in edges.tsv." : "";
  return figureOf("partners", `${someOf(genes.length, names.length, "partners")}.${rest}`, drawing);
}

VIEWS.gene = (tables, gene) => {
  const [facts] = tables.genes.records("gene", gene);
  if (!facts) return null;
  const rows = tables.groups.where("group", facts.group);
  return {
    title: gene,
    content: [
      factsOf(facts, { without: ["gene", "group", "caution"] }),
      ...rows.flatMap((row) => groupCaution(tables.groups.record(row))),
      tableOf(tables.groups, { rows, empty: "It is in no group." }),
      figures(partnersFigure(tables, gene)),
    ],
  };
};

VIEWS.group = (tables, group) => {
  const [facts] = tables.groups.records("group", group);
  if (!facts) return null;
  const empty = SETTINGS.of_all_groups || facts.selected ? "No gene set is enriched in it." : UNLISTED_ENRICHMENT;
  return {
    title: groupTitle(facts),
    content: [
      factsOf(facts, { without: ["group", "name", "caution"] }),
      ...groupCaution(facts),
      figures(networkFigure(tables, facts), activityFigure(tables, facts)),
      subheading("Genes"),
      tableOf(tables.genes, { rows: tables.genes.where("group", group), without: ["group", "caution"] }),
      ...groupEnrichment(tables, group, { empty }),
    ],
  };
};

VIEWS.term = enrichedTermView;
