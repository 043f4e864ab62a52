// What the pages of `programs`, `predict` and `compare` all show of a program. `genes` is the table of the programs' genes.

const programTitle = ({ program, name }) => `${program} ${name}`;

function programFacts(facts) {
  const content = [factsOf(facts, { without: ["program", "name", "top_genes", "technical_reason"] })];
  if (facts.technical_reason) content.push(caution(`May be technical: ${facts.technical_reason}.`));
  return content;
}

function programGenes(genes, program) {
  const rows = genes.where("program", program);
  const isRenamed = rows.some((row) => genes.value("input_name", row) !== genes.value("gene", row));
  return [
    subheading("Genes"),
    note("Its members, and any other leading genes. A weight is about the gene's correlation with the program."),
    tableOf(genes, { rows, without: isRenamed ? ["program"] : ["program", "input_name"] }),
  ];
}

// The programs that list a gene, the one in which it weighs most first.
function programsOfGene(programs, genes, gene) {
  const records = genes.records("gene", gene).map(({ program, weight, member }) => ({
    ...programs.records("program", program)[0],
    weight,
    member,
  }));
  if (!records.length) return [];
  records.sort((a, b) => b.weight - a.weight);
  const kinds = {
    program: "text",
    name: "text",
    weight: "number",
    member: "flag",
    highest_in: "text",
    technical_reason: "text",
    top_genes: "text",
  };
  return [subheading("Its programs"), tableOf(tableFrom(`${gene}_programs`, records, kinds))];
}
