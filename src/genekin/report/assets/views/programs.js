// The figures of the page of a `programs` run, and its views of a program, a gene and a term.

// The page opens with so many programs on the UMAP. Every program has it in its own view.
const FIRST_MAPS = 3;
const HOLDS = "holds in this donor";

const programRow = (facts) => ({ label: programTitle(facts), address: addressOf("program", facts.program) });

// Rows of the table of activity, as one list for each kind of label: cell type, donor, or that of --groupby.
function byKind(records) {
  return distinct(records.map(({ kind }) => kind)).map((kind) => records.filter((record) => record.kind === kind));
}

// `limit` is the score at which the colours end.
function heatMapFigure(programs, records, limit) {
  const { kind, column } = records[0];
  const ids = programs.map(({ program }) => program);
  const columns = distinct(records.map(({ label }) => label));
  const drawing = heatMap({
    title: `Programs by ${column}`,
    rows: programs.map(programRow),
    columns,
    squares: records.map(({ program, label, score, holds }) => ({
      row: ids.indexOf(program),
      column: columns.indexOf(label),
      value: score,
      marked: holds,
    })),
    key: { colours: SETTINGS.heat_colours, low: -limit, high: limit, title: "Mean score (SD)" },
    markMeaning: kind === "donor" ? HOLDS : "",
  });
  const caption = kind === "donor" ? "A program holds where its genes move together in that donor's own cells." : "";
  return figureOf(`programs_by_${column}`, caption, drawing);
}

DRAWINGS.activity = (tables) => {
  const programs = allRecords(tables.programs);
  const activity = allRecords(tables.activity);
  // The maps stand side by side, so they share a scale. On its own, a slight difference of donors would look strong.
  const largest = activity.reduce((most, { score }) => Math.max(most, Math.abs(score)), 0);
  const limit = Math.min(largest || 1, SETTINGS.highest_heat);
  const heatMaps = byKind(activity).map((records) => heatMapFigure(programs, records, limit));
  if (!SETTINGS.embedding) return heatMaps;
  return [...heatMaps, ...programs.slice(0, FIRST_MAPS).map((facts) => cellMapFigure(tables, facts))];
};

// `rowOf` gives a test's label, and perhaps an address.
function effectsChart(title, tests, rowOf) {
  const { effect_title, fdr, interval_errors, undiscovered } = SETTINGS.tests;
  const rows = tests.map((test) => ({
    ...rowOf(test),
    value: test.effect,
    reach: interval_errors * test.standard_error,
    colour: test.q <= fdr ? BLUE : GREY,
  }));
  const key = { [BLUE]: `q ≤ ${fdr}`, [GREY]: undiscovered };
  return dotChart({ title, rows, key, axisTitle: `${effect_title} ± ${interval_errors} SE` });
}

// Where each of several labels stands against the rest, a row must say which.
function withGroup(tables, { group }, label) {
  const hasSeveral = tables.differences.where("group", group).length < tables.differences.length;
  return hasSeveral ? `${group}: ${label}` : label;
}

// A figure of the first tests, which says so if there are more.
function effectsFigure({ name, title, tests, rowOf }) {
  const first = tests.slice(0, SETTINGS.tests.top);
  const caption = first.length < tests.length ? `The first ${first.length} of the table's ${shown(tests.length)} rows.` : "";
  return figureOf(name, caption, effectsChart(title, first, rowOf));
}

DRAWINGS.differences = (tables) => {
  const { groupby } = SETTINGS.tests;
  const figure = effectsFigure({
    name: `differences_by_${groupby}`,
    title: `Programs by ${groupby}`,
    tests: allRecords(tables.differences),
    rowOf: (test) => ({ ...programRow(test), label: withGroup(tables, test, programTitle(test)) }),
  });
  return [figure];
};

function leadingGenesFigure(tables, facts) {
  const genes = tables.genes.records("program", facts.program).slice(0, SETTINGS.top_genes);
  const rows = genes.map(({ gene, weight, member }) => ({
    label: gene,
    address: addressOf("gene", gene),
    value: weight,
    colour: member ? BLUE : GREY,
  }));
  const key = genes.every(({ member }) => member) ? {} : { [BLUE]: "member", [GREY]: "not a member" };
  const drawing = dotChart({ title: programTitle(facts), rows, key, axisTitle: "Weight in the program" });
  return figureOf(`${facts.program}_genes`, `Its ${rows.length} leading genes.`, drawing);
}

function activityFigure(facts, records) {
  const { kind, column } = records[0];
  const isByDonor = kind === "donor";
  const rows = records
    .map(({ label, cells, score, holds }) => ({
      label: `${label} (${shown(cells)})`,
      value: score,
      colour: holds || !isByDonor ? BLUE : GREY,
    }))
    .sort((a, b) => b.value - a.value);
  const key = isByDonor ? { [BLUE]: HOLDS, [GREY]: "not shown to hold" } : {};
  const drawing = dotChart({ title: programTitle(facts), rows, key, axisTitle: `Mean score by ${column} (SD)` });
  return figureOf(`${facts.program}_by_${column}`, `Numbers of ${SETTINGS.word} are in brackets.`, drawing);
}

// The dots of each label side by side, and a line for each donor that has one dot under several labels.
function underLabels(means) {
  const columns = distinct(means.map(({ group }) => group)).sort();
  const points = columns.flatMap((label, column) => {
    const own = means.filter(({ group }) => group === label);
    return own.map((mean, at) => ({ ...mean, x: column + SETTINGS.tests.dots_width * ((at + 0.5) / own.length - 0.5) }));
  });
  const lines = distinct(points.map(({ donor }) => donor))
    .map((donor) => points.filter((point) => point.donor === donor))
    .filter((own) => own.length > 1 && distinct(own.map(({ group }) => group)).length === own.length);
  return { columns, points, lines };
}

function replicatesFigure(tables, facts) {
  const { groupby, is_trait, score_title } = SETTINGS.tests;
  const means = tables.replicates.records("program", facts.program).map((mean) => ({
    ...mean,
    x: mean.trait,
    y: mean.score,
    name: `${mean.donor} ${shown(mean.score)}`,
  }));
  const marks = is_trait ? { points: means } : underLabels(means);
  const drawing = scatterChart({ title: programTitle(facts), ...marks, xTitle: groupby, yTitle: score_title });
  let caption = "Mean scores of the replicates.";
  if (marks.lines?.length) caption += " A line joins those of one donor.";
  const isPaired = allRecords(tables.differences).every(({ design }) => design === "paired");
  if (isPaired && marks.lines?.flat().length < means.length) caption += " Dots without a line were not tested.";
  return figureOf(`${facts.program}_against_${groupby}`, caption, drawing);
}

function testsOf(tables, facts) {
  if (!SETTINGS.tests) return [];
  const { program } = facts;
  const partOf = (table) => tableOf(table, { rows: table.where("program", program), without: ["program", "name", "caution"] });
  const content = [subheading(`Against ${SETTINGS.tests.groupby}`), partOf(tables.differences)];
  const inTypes = tables.differences_by_cell_type?.records("program", program) ?? [];
  if (!inTypes.length) return [...content, figures(replicatesFigure(tables, facts))];
  const effects = effectsFigure({
    name: `${program}_effects`,
    title: programTitle(facts),
    tests: inTypes,
    rowOf: (test) => ({ label: withGroup(tables, test, test.within) }),
  });
  return [...content, figures(replicatesFigure(tables, facts), effects), partOf(tables.differences_by_cell_type)];
}

function enrichmentOf(tables, program) {
  const rows = tables.enrichment.where("program", program);
  const empty = "No gene set is enriched among its members.";
  return [subheading("Enrichment"), enrichmentTable(tables, rows, { without: ["program", "term"], empty })];
}

VIEWS.program = (tables, program) => {
  const [facts] = tables.programs.records("program", program);
  if (!facts) return null;
  const activities = byKind(tables.activity.records("program", program)).map((records) => activityFigure(facts, records));
  return {
    title: programTitle(facts),
    content: [
      ...programFacts(facts),
      figures(leadingGenesFigure(tables, facts), cellMapFigure(tables, facts), ...activities),
      ...testsOf(tables, facts),
      ...programGenes(tables.genes, program),
      ...enrichmentOf(tables, program),
    ],
  };
};

VIEWS.gene = (tables, gene) => {
  const [facts] = (tables.kept_genes ?? tables.genes).records("gene", gene);
  if (!facts) return null;
  const programs = programsOfGene(tables.programs, tables.genes, gene);
  return {
    title: gene,
    content: [
      factsOf(facts, { without: ["gene", "program", "weight", "member"] }),
      ...(programs.length ? programs : [note("It passed the filters, and belongs to no program.")]),
    ],
  };
};

VIEWS.term = enrichedTermView;
