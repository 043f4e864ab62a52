// The views of a gene, a term and a program on the page of a `predict` run.

// A term with more descendants than this has their links folded away.
const MOST_UNFOLDED_TERMS = 12;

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
  const neighbours = tables.neighbours.records("gene", gene).map(({ neighbour, correlation }) => ({
    name: neighbour,
    correlation,
    marked: supporting.has(neighbour),
  }));
  if (!neighbours.length) return null;
  const names = new Set(neighbours.map(({ name }) => name));
  const links = [];
  for (const name of names) {
    for (const { neighbour } of tables.neighbours.records("gene", name)) {
      if (names.has(neighbour)) links.push([name, neighbour]);
    }
  }
  const caption = "Nearest genes and their correlations. Filled ones support a listed function.";
  return figureOf("neighbourhood", caption, neighbourhood(gene, neighbours, links));
}

function predictedTermsFigure(tables, predictions) {
  const colourNames = { [BLUE]: "blue", [GREEN]: "green", [ORANGE]: "orange" };
  const marks = new Map();
  const keys = new Set();
  for (const pair of predictions) {
    // Voting gives no probabilities.
    const note = Number.isNaN(pair.probability) ? "" : ` (${pair.probability.toFixed(2)})`;
    const colour = SETTINGS.status_colours[statusOf(pair)];
    marks.set(pair.term, { colour, note });
    keys.add(`${colourNames[colour]} is ${statusOf(pair)}`);
  }
  const source = predictions[0]?.expressed === false ? ", from the reference alone," : "";
  return termGraph(tables, marks, `Its predictions${source} on the GO graph: ${[...keys].sort().join(", ")}.`);
}

VIEWS.gene = (tables, gene) => {
  const [named] = tables.named_genes.records("gene", gene);
  if (!named) return null;
  // A hit that is not expressed has no row among the kept genes.
  const [facts = { gene, input_name: named.input_name }] = tables.genes.records("gene", gene);
  const predictions = tables.predictions.records("gene", gene);
  const support = tables.support.records("gene", gene);
  const caution = named.note ? [html("p", { class: "caution" }, named.note)] : [];
  return {
    title: gene,
    content: [
      factsOf(facts, { without: ["gene", "programs"] }),
      ...caution,
      ...(tables.programs ? programsOfGene(tables.programs, tables.program_genes, gene) : []),
      ...functionsOf(tables, gene, predictions, support),
      figures(neighbourhoodFigure(tables, gene, support), predictedTermsFigure(tables, predictions)),
    ],
  };
};

VIEWS.program = (tables, program) => {
  const [facts] = tables.programs?.records("program", program) ?? [];
  if (!facts) return null;
  return { title: programTitle(facts), content: [...programFacts(facts), ...programGenes(tables.program_genes, program)] };
};

// The term's children, then their children, and so on. A descendant is in the first generation that reaches it.
function generationsBelow({ parents }, term) {
  const seen = new Set([term]);
  const generations = [];
  let generation = [term];
  while (generation.length) {
    const children = parents.whereAny("parent", new Set(generation)).map((row) => parents.value("term", row));
    generation = [...new Set(children)].filter((child) => !seen.has(child));
    generation.forEach((child) => seen.add(child));
    generations.push(generation);
  }
  return generations;
}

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

// Links to the term's descendants, the nearest first. Many are folded away.
function descendantLinks({ terms }, descendants) {
  if (!descendants.length) return [];
  const names = new Map(terms.all().map((row) => [terms.value("term", row), terms.value("name", row)]));
  const links = descendants.map((term) => html("li", {}, linkTo("term", term, names.get(term))));
  const summary = html("summary", {}, `Its descendants, whose genes are included (${shown(descendants.length)})`);
  const attributes = descendants.length <= MOST_UNFOLDED_TERMS ? { open: "" } : {};
  return [html("details", attributes, summary, html("ul", { class: "descendants" }, links))];
}

VIEWS.term = (tables, term) => {
  const facts = termFacts(tables, term);
  if (!facts) return null;
  const descendants = generationsBelow(tables, term).flat();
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
    return tableOf(tableFrom(`${term}_${name}`, records, kinds), { without: ["listed_term"] });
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
      note("Evidence is given where the term or a descendant is among the gene's own listed predictions."),
      genesTable("candidates", { known: false }),
      subheading("Known genes that are predicted too"),
      genesTable("known", { known: true }),
    ],
  };
};
