// The views of a gene and a term on the page of a `compare` run.
// A gene's row in the table of genes describes its strongest change: a term, a group, and what that is set against.

const MOST_CHANGED_TERMS = 10;
const STRONGEST_CHANGE_COLUMNS = ["program", "program_name", "term", "name", "group", "versus", "effect", "p", "q", "gained", "lost"];

// Runs before format 3 set genes against terms.
const targetOf = ({ program, term }) => program ?? term;
const colourKey = ({ group, versus }) => `blue in ${group}, orange in ${versus}`;

function donorsFigure(tables, strongest) {
  const ofGene = tables.by_donor.records("gene", strongest.gene);
  const points = ofGene.filter((point) => targetOf(point) === targetOf(strongest) && point.contrast === strongest.group);
  if (!points.length) return null;
  return figureOf("by_donor", `z with ${strongest.program_name ?? strongest.name}: ${colourKey(strongest)}.`, donorPlot(points, strongest.group));
}

function partnersFigure({ gene, group, versus, gained, lost }) {
  const namesIn = (list) => list.split(", ").filter(Boolean);
  const partners = [
    ...namesIn(gained).map((name) => ({ name, marked: true })),
    ...namesIn(lost).map((name) => ({ name, marked: false })),
  ];
  if (!partners.length) return null;
  const caption = `Filled partners are closer in ${group}, open ones in ${versus}.`;
  return figureOf("partners", caption, neighbourhood(gene, partners));
}

function changedTermsFigure(tables, strongest) {
  const pairs = tables.differences.records("gene", strongest.gene);
  const changed = pairs.filter(({ q, group, term }) => term && q <= SETTINGS.fdr && group === strongest.group);
  const marks = new Map();
  for (const { term, effect } of changed.slice(0, MOST_CHANGED_TERMS)) {
    marks.set(term, { colour: effect > 0 ? BLUE : ORANGE, note: ` (${effect.toFixed(2)})` });
  }
  return termGraph(tables, marks, `Its changed terms, by where it follows them more closely: ${colourKey(strongest)}.`);
}

VIEWS.gene = (tables, gene) => {
  const [facts] = tables.genes.records("gene", gene);
  if (!facts) return null;
  const rows = tables.differences.where("gene", gene);
  const differences = rows.length
    ? tableOf(tables.differences, { rows, without: ["gene", "term"] })
    : note("None of its pairs is among those tested and shown here.");
  return {
    title: gene,
    content: [
      factsOf(facts, { without: ["gene", ...STRONGEST_CHANGE_COLUMNS] }),
      differences,
      figures(donorsFigure(tables, facts), partnersFigure(facts), changedTermsFigure(tables, facts)),
    ],
  };
};

VIEWS.term = (tables, term) => {
  const [facts] = tables.terms.records("term", term);
  if (!facts) return null;
  const rows = tables.differences.where("term", term);
  return {
    title: facts.name,
    content: [
      factsOf(facts, { without: ["name"] }),
      subheading("Tested genes"),
      tableOf(tables.differences, { rows, without: ["term", "name"] }),
    ],
  };
};
