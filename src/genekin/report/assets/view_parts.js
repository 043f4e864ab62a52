// What the views of a gene, a term or a gene group are made of.

// The script views/COMMAND.js adds a function for each kind of thing that its page can show: gene, program,
// group or term. The function takes the tables and the thing's name. It returns a title and a list of content, or
// null if the run has no such thing.
const VIEWS = {};
// It adds a function here for each section's `drawing`, which takes the tables and returns a list of figures.
const DRAWINGS = {};
// What the command's module in report/ tells its views about the run.
const SETTINGS = JSON.parse(document.getElementById("settings").textContent);

const figures = (...some) => html("div", { class: "figures" }, some);
const note = (text) => html("p", { class: "lead" }, text);
const caution = (text) => html("p", { class: "caution" }, text);
const subheading = (title) => html("h3", {}, title);

// How many of some things a figure shows, for its caption.
function someOf(drawn, all, things) {
  return drawn < all ? `The first ${shown(drawn)} of ${shown(all)} ${things}` : `All ${things} (${shown(all)})`;
}

// A record's values as a list of facts, without the named ones, the empty ones, and a gene's name said twice.
function factsOf(record, { without }) {
  const list = html("dl", {});
  for (const [name, value] of Object.entries(record)) {
    const repeatsGene = name === "input_name" && value === record.gene;
    if (without.includes(name) || repeatsGene || shown(value) === "") continue;
    list.append(html("div", {}, html("dt", {}, heading(name)), html("dd", {}, shown(value))));
  }
  return list;
}
