// The figures of the page of a `compare` run, and its views of a gene, a program, a group and a term.
// A gene's row in the table of genes describes its strongest change: a program, a group, and what that is set against.
// Runs before format 3 set genes against terms.

const MOST_CHANGED_TERMS = 10;
// The page opens with so many of the strongest changes, donor by donor. Every gene has its own in its view.
const FIRST_GENES = 2;
// A program's figure has this many of its rewired genes.
const MOST_DRAWN_GENES = 20;
const PROGRAM_COLUMNS = ["program", "program_name", "term", "name"];
const STRONGEST_CHANGE_COLUMNS = [...PROGRAM_COLUMNS, "group", "versus", "effect", "p", "q", "gained", "lost"];

const targetOf = (pair) => pair[SETTINGS.target];
const targetName = (pair) => (pair.program ? `${pair.program} ${pair.program_name}` : pair.name);
const isRewired = ({ q }) => q <= SETTINGS.fdr;

// The pairs that have one of these names in a column, after a note of how many there are and how many the page holds.
function pairsOf(tables, column, names, { without, untested }) {
  const counts = tables[`pairs_by_${column}`];
  const inFile = counts.whereAny(column, names).reduce((sum, row) => sum + counts.value("pairs", row), 0);
  if (!inFile) return [note(untested)];
  const rows = tables.differences.whereAny(column, names);
  const { lists_all, in_file } = SETTINGS.pairs;
  const sentences = [lists_all ? `Pairs tested: ${shown(inFile)}.` : `Its pairs in differences.tsv: ${shown(inFile)}.`];
  if (rows.length === inFile) sentences.push("All are shown.");
  else sentences.push(`Shown here: ${shown(rows.length)}. The other ${shown(inFile - rows.length)} are in differences.tsv.`);
  if (!lists_all) sentences.push(in_file);
  const count = html("p", { class: "lead pairs" }, sentences.join(" "));
  return rows.length ? [count, tableOf(tables.differences, { rows, without })] : [count];
}

function donorsFigure(tables, strongest, name = "by_donor") {
  const { gene, group, versus } = strongest;
  const points = tables.by_donor
    .records("gene", gene)
    .filter((point) => targetOf(point) === targetOf(strongest) && point.contrast === group);
  if (!points.length) return null;
  const rows = distinct(points.map(({ donor }) => donor)).map((donor) => ({
    label: donor,
    dots: points
      .filter((point) => point.donor === donor)
      .map((point) => ({ value: point.z, colour: point.group === group ? BLUE : ORANGE })),
  }));
  const drawing = dotChart({
    title: `${gene} with ${shortened(targetName(strongest))}`,
    rows,
    key: { [BLUE]: group, [ORANGE]: versus },
    axisTitle: "Correlation (Fisher's z)",
  });
  return figureOf(name, `The strongest change of ${gene}, in each replicate.`, drawing);
}

function partnersFigure({ gene, group, versus, gained, lost }) {
  const namesIn = (list) => list.split(", ").filter(Boolean);
  const genes = [
    ...namesIn(gained).map((name) => ({ name, marked: true })),
    ...namesIn(lost).map((name) => ({ name, marked: false })),
  ];
  if (!genes.length) return null;
  const key = { [BLUE]: `closer in ${group}`, [OPEN]: `closer in ${versus}` };
  const drawing = geneRing({ title: `Changed partners of ${gene}`, hub: gene, genes, key });
  return figureOf("partners", "The genes whose correlation with it changes most. These are not tested.", drawing);
}

function changedTermsFigure(tables, { gene, group, versus }) {
  if (SETTINGS.target !== "term") return null;
  const changed = tables.differences.records("gene", gene).filter((pair) => isRewired(pair) && pair.group === group);
  const marks = new Map();
  for (const { term, effect } of changed.slice(0, MOST_CHANGED_TERMS)) {
    marks.set(term, { colour: effect > 0 ? BLUE : ORANGE, note: ` (${effect.toFixed(2)})` });
  }
  return termGraph(tables, {
    title: `Changed terms of ${gene}`,
    marks,
    key: { [BLUE]: `higher correlation in ${group}`, [ORANGE]: `higher in ${versus}` },
    caption: `${someOf(marks.size, changed.length, "changed terms")}, with their effects.`,
  });
}

DRAWINGS.strongest = (tables) => {
  const first = tables.genes.where("status", "rewired").slice(0, FIRST_GENES).map((row) => tables.genes.record(row));
  return first.map((facts) => donorsFigure(tables, facts, `${facts.gene}_by_donor`)).filter(Boolean);
};

DRAWINGS.recalled_terms = (tables) => {
  const terms = allRecords(tables.recalled_terms);
  const figure = termGraph(tables, {
    title: `Recalled terms of ${SETTINGS.recalled.gene}`,
    marks: new Map(terms.map(({ term, colour, note }) => [term, { colour, note }])),
    key: SETTINGS.recalled.key,
    caption: "The gene whose recalled terms differ most. Chance alone gives such genes.",
  });
  if (!figure) return [];
  figure.dataset.name = `${SETTINGS.recalled.gene}_recalled_terms`;
  return [figure];
};

VIEWS.gene = (tables, gene) => {
  const [named] = tables.named_genes.records("gene", gene);
  if (!named) return null;
  const hit = tables.hits?.records("gene", gene)[0] ?? tables.hits?.records("input_name", gene)[0];
  const remarks = hit?.note ? [caution(hit.note)] : [];
  const programs = tables.programs ? programsOfGene(tables.programs, tables.program_genes, gene) : [];
  const [facts] = tables.genes.records("gene", gene);
  if (!facts) {
    const why = remarks.length ? remarks : [caution("It did not pass the filters, and so was not tested.")];
    return { title: gene, content: [factsOf({ ...named, status: hit?.status ?? "" }, { without: ["gene"] }), ...why, ...programs] };
  }
  return {
    title: gene,
    content: [
      factsOf({ ...facts, q_named: hit?.q_named ?? NaN }, { without: ["gene", ...STRONGEST_CHANGE_COLUMNS] }),
      ...remarks,
      figures(donorsFigure(tables, facts), partnersFigure(facts), changedTermsFigure(tables, facts)),
      subheading(`Its tests against ${SETTINGS.target}s`),
      ...pairsOf(tables, "gene", new Set([gene]), { without: ["gene", "term"], untested: "None of its pairs was tested." }),
      ...programs,
    ],
  };
};

function rewiredGenesFigure(tables, facts) {
  const rewired = tables.differences.records("program", facts.program).filter(isRewired);
  if (!rewired.length) return null;
  const hasOneContrast = tables.pairs_by_group.length === 1;
  const rows = rewired.slice(0, MOST_DRAWN_GENES).map(({ gene, group, z_group, z_versus }) => ({
    label: hasOneContrast ? gene : `${group}: ${gene}`,
    address: addressOf("gene", gene),
    dots: [{ value: z_group, colour: BLUE }, { value: z_versus, colour: ORANGE }],
  }));
  const key = { [BLUE]: hasOneContrast ? rewired[0].group : "the row's group", [ORANGE]: rewired[0].versus };
  const drawing = dotChart({ title: programTitle(facts), rows, key, axisTitle: "Correlation with the program (Fisher's z)" });
  const all = tables.pairs_by_program.records("program", facts.program)[0].discoveries;
  return figureOf("rewired_genes", `${someOf(rows.length, all, "discoveries")}.`, drawing);
}

VIEWS.program = (tables, program) => {
  const [facts] = tables.programs?.records("program", program) ?? [];
  if (!facts) return null;
  const untested = facts.technical_reason ? "Genes are not tested against technical programs." : "No pair of it is listed.";
  return {
    title: programTitle(facts),
    content: [
      ...programFacts(facts),
      figures(rewiredGenesFigure(tables, facts)),
      subheading("Genes tested against it"),
      ...pairsOf(tables, "program", new Set([program]), { without: PROGRAM_COLUMNS, untested }),
      ...programGenes(tables.program_genes, program),
    ],
  };
};

VIEWS.group = (tables, group) => {
  if (!tables.groups.where("group", group).length) return null;
  const content = [];
  const [opposite] = tables.differences.where("versus", group);
  const contrast = opposite === undefined ? group : tables.differences.value("group", opposite);
  const untested = "No gene was tested for it.";
  content.push(subheading("Tested pairs"), ...pairsOf(tables, "group", new Set([contrast]), { without: ["term"], untested }));
  for (const [title, table] of [["The mix", tables.composition], ["Accuracy", tables.summary], ["Replicates", tables.cells]]) {
    const rows = distinct([...(table?.where("group", group) ?? []), ...(table?.where("versus", group) ?? [])]);
    if (rows.length) content.push(subheading(title), tableOf(table, { rows }));
  }
  return { title: group, content };
};

VIEWS.term = (tables, term) => {
  const [facts] = tables.terms.records("term", term);
  if (!facts) return null;
  const descendants = descendantsOf(tables, term);
  const family = new Set([term, ...descendants]);
  const content = [factsOf(facts, { without: ["name"] }), ...descendantLinks(tables, descendants)];
  let untested = "No gene was tested against it or a descendant.";
  if (SETTINGS.target === "program") {
    const rows = tables.programs?.whereAny("term", family) ?? [];
    content.push(note("Genes are tested against the tissue's programs, each of which is described by at most one term."));
    if (rows.length) content.push(subheading("Programs that it or a descendant describes"), tableOf(tables.programs, { rows }));
    untested = "Neither it nor a descendant describes a tested program.";
  }
  content.push(subheading("Tested genes"), ...pairsOf(tables, "term", family, { without: ["term"], untested }));
  return { title: facts.name, content };
};
