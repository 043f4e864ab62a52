// The views of a gene, a term and a program on the page of a `predict` run.

const termFacts = (tables, term) => tables.terms.records("term", term)[0];
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
// Voting and runs of format 1 tell only whether a pair is known.
const statusOf = ({ status, known }) => status ?? (known ? SETTINGS.known : SETTINGS.not_known);

// The genes behind a function, in words. Co-expressed ones get their correlations if `support` has them.
function evidenceOf(pair, support = []) {
  const carriers = support.filter((row) => row.term === pair.term);
  const coexpressed = carriers.map((row) => `${row.neighbour} (${row.correlation.toFixed(2)})`).join(", ");
  const genes = { ...pair, supporting_genes: coexpressed || pair.supporting_genes };
  const lines = SETTINGS.evidence.filter(([column]) => genes[column]).map(([column, words]) => `${words} ${genes[column]}`);
  return lines.join(LINE_BREAKS.evidence);
}

function knownTable(tables, gene, known, support) {
  const records = known.map((pair) => ({
    ...pair,
    name: termFacts(tables, pair.term).name,
    by_expression_alone: pair.probability_expression_only,
    evidence: evidenceOf(pair, support),
  }));
  const kinds = {
    name: "text",
    term: "text",
    support: "text",
    by_expression_alone: "number",
    base_rate: "number",
    evidence: "text",
  };
  return tableOf(tableFrom(`${gene}_known`, records, kinds), { without: ["term"] });
}

function predictionsTable(tables, name, predictions, support) {
  const isJoined = ["interacting_genes", "family_genes"].some((column) => tables.predictions.column(column));
  const records = predictions.map((pair) => ({
    ...pair,
    status: statusOf(pair),
    by_expression_alone: isJoined ? pair.probability_expression_only : NaN,
    // Beside a probability and its base rate, the lift would only take room from the evidence.
    lift: Number.isNaN(pair.probability) ? pair.lift : NaN,
    term_AUROC: termFacts(tables, pair.term).auroc,
    evidence: evidenceOf(pair, support),
  }));
  const kinds = {
    name: "text",
    term: "text",
    status: "text",
    probability: "number",
    by_expression_alone: "number",
    base_rate: "number",
    lift: "number",
    term_AUROC: "number",
    evidence: "text",
  };
  return tableOf(tableFrom(name, records, kinds), { without: ["term"] });
}

// The table of known functions holds only a few. This says so, and links all the gene's terms.
function allKnownTerms(tables, gene, listedCount) {
  const terms = tables.annotations.records("gene", gene).map(({ term }) => term);
  const summary = `The table has ${listedCount} of its ${shown(terms.length)} known terms, broad ones counted. Open for all.`;
  return html("details", { class: "lead" }, html("summary", {}, summary), termLinks(tables, terms));
}

// A gene's known functions, then its other predictions, and last the known ones that were predicted too.
function functionsOf(tables, gene, predictions, support) {
  const tableOfPredictions = (name, some) => predictionsTable(tables, `${gene}_${name}`, some, support);
  if (!tables.known) return predictions.length ? [tableOfPredictions("functions", predictions)] : [];
  const known = tables.known.records("gene", gene);
  const recovered = predictions.filter((pair) => pair.known);
  const others = predictions.filter((pair) => !pair.known);
  const content = [];
  if (known.length) {
    content.push(subheading(`${capitalised(SETTINGS.known)}, best supported by this tissue first`));
    const annotated = tables.annotations.where("gene", gene).length;
    if (annotated > known.length) content.push(allKnownTerms(tables, gene, known.length));
    content.push(knownTable(tables, gene, known, support));
  }
  if (others.length) content.push(subheading("Predicted, and not yet known"), tableOfPredictions("functions", others));
  else if (known.length) content.push(note("No further function is predicted."));
  if (recovered.length) {
    const summary = `Known functions that the model finds without the gene's own annotations (${recovered.length})`;
    content.push(html("details", {}, html("summary", {}, summary), tableOfPredictions("recovered", recovered)));
  }
  return content;
}

// The gene's nearest genes, linked where one is also among the nearest of another.
function neighbourhoodFigure(tables, gene, support) {
  const supporting = new Set(support.map((row) => row.neighbour));
  const nearest = tables.neighbours.records("gene", gene);
  if (!nearest.length) return null;
  const strongest = Math.max(...nearest.map(({ correlation }) => Math.abs(correlation))) || 1;
  const neighbours = nearest.map(({ neighbour, correlation }) => ({
    name: neighbour,
    label: `${neighbour} ${correlation.toFixed(2)}`,
    spokeWidth: 0.4 + (2 * Math.abs(correlation)) / strongest,
    marked: supporting.has(neighbour),
  }));
  const names = new Set(neighbours.map(({ name }) => name));
  const links = [];
  for (const name of names) {
    for (const { neighbour } of tables.neighbours.records("gene", name)) {
      if (names.has(neighbour)) links.push([name, neighbour]);
    }
  }
  const key = { [BLUE]: "supports a listed function", [OPEN]: "does not" };
  const drawing = geneRing({ title: `Nearest genes of ${gene}, with correlations`, hub: gene, genes: neighbours, links, key });
  return figureOf("neighbourhood", `Its ${neighbours.length} nearest genes. Pale lines join those that are near each other.`, drawing);
}

function predictedTermsFigure(tables, gene, predictions) {
  const marks = new Map();
  const key = {};
  for (const pair of predictions) {
    // Voting gives no probabilities.
    const note = Number.isNaN(pair.probability) ? "" : ` (${pair.probability.toFixed(2)})`;
    const colour = SETTINGS.status_colours[statusOf(pair)];
    marks.set(pair.term, { colour, note });
    key[colour] = statusOf(pair);
  }
  const source = predictions[0]?.expressed === false ? ", from the reference alone" : "";
  const caption = "On the GO graph, broad terms to the left. Any probabilities are in brackets.";
  return termGraph(tables, { title: `Predicted functions of ${gene}${source}`, marks, key, caption });
}

VIEWS.gene = (tables, gene) => {
  const [named] = tables.named_genes.records("gene", gene);
  if (!named) return null;
  // A hit that is not expressed has no row among the kept genes.
  const [facts = { gene, input_name: named.input_name }] = tables.genes.records("gene", gene);
  const predictions = tables.predictions.records("gene", gene);
  const support = tables.support.records("gene", gene);
  const remarks = named.note ? [caution(named.note)] : [];
  return {
    title: gene,
    content: [
      factsOf(facts, { without: ["gene", "programs"] }),
      ...remarks,
      ...(tables.programs ? programsOfGene(tables.programs, tables.program_genes, gene) : []),
      ...functionsOf(tables, gene, predictions, support),
      figures(neighbourhoodFigure(tables, gene, support), predictedTermsFigure(tables, gene, predictions)),
    ],
  };
};

VIEWS.program = (tables, program) => {
  const [facts] = tables.programs?.records("program", program) ?? [];
  if (!facts) return null;
  return { title: programTitle(facts), content: [...programFacts(facts), ...programGenes(tables.program_genes, program)] };
};

// The genes that are likely for any term of the family, which is a term with its descendants.
// They are chosen and ordered as in analyses/predict/candidates.py.
function candidatesOf({ predictions, candidates, annotations }, term, family) {
  const genes = new Map();
  function add(gene, pairTerm, probability, status) {
    if (!genes.has(gene)) genes.set(gene, { gene, probability, statuses: new Set() });
    const candidate = genes.get(gene);
    candidate.probability = Math.max(candidate.probability, probability);
    candidate.statuses.add(status);
    if (pairTerm === term) candidate.ownStatus = status;
    return candidate;
  }
  for (const row of predictions.whereAny("term", family)) {
    const pair = predictions.record(row);
    add(pair.gene, pair.term, pair.probability, statusOf(pair)).listed ??= pair;
  }
  if (candidates) {
    const columns = ["gene", "term", "steps", "status"].map((name) => candidates.column(name));
    for (const row of candidates.whereAny("term", family)) {
      const [gene, pairTerm, steps, status] = columns.map((column) => valueAt(column, row));
      add(gene, pairTerm, steps / SETTINGS.probability_steps, status);
    }
  }
  for (const { gene } of annotations.records("term", term)) genes.get(gene)?.statuses.add(SETTINGS.known);

  const records = [...genes.values()].map(({ gene, probability, statuses, ownStatus, listed }) => ({
    gene,
    probability,
    // Voting has no probabilities, and goes by lift.
    lift: Number.isNaN(probability) ? listed.lift : NaN,
    status: [SETTINGS.known, SETTINGS.inferred].find((status) => statuses.has(status)) ?? ownStatus ?? SETTINGS.not_known,
    listed_as: listed?.name,
    listed_term: listed?.term,
    evidence: listed && evidenceOf(listed),
  }));
  return records.sort((a, b) => b.probability - a.probability || b.lift - a.lift);
}

VIEWS.term = (tables, term) => {
  const facts = termFacts(tables, term);
  if (!facts) return null;
  const descendants = descendantsOf(tables, term);
  const candidates = candidatesOf(tables, term, new Set([term, ...descendants]));
  function genesTable(name, { known }) {
    const records = candidates.filter(({ status }) => (status === SETTINGS.known) === known);
    const kinds = {
      gene: "text",
      probability: "number",
      lift: "number",
      status: "text",
      listed_as: "text",
      listed_term: "text",
      evidence: "text",
    };
    return tableOf(tableFrom(`${term}_${name}`, records, kinds), { without: ["listed_term"], empty: "No such gene is likely enough to be listed." });
  }
  const accuracy = Number.isNaN(facts.auroc)
    ? `Accuracy is measured for ${SETTINGS.judged_terms}.`
    : "AUROC is for held-out genes; chance is 0.5.";
  return {
    title: facts.name,
    content: [
      factsOf(facts, { without: ["name"] }),
      note(accuracy),
      ...descendantLinks(tables, descendants),
      subheading("Candidates"),
      note("The genes for which it or a descendant is likely. Evidence is given where one of those is among the gene's own listed predictions."),
      genesTable("candidates", { known: false }),
      subheading("Known genes that are predicted too"),
      note(`Of the ${shown(tables.annotations.where("term", term).length)} genes of this run that are known for it.`),
      genesTable("known", { known: true }),
    ],
  };
};
