// Choosing the rows of a table: by words in any column, or by the value of one.

// A column of text with at most this many values is filtered by choosing one of them.
const MOST_CHOICES = 300;
// A choice with a longer name than this would not fit a list.
const LONGEST_CHOICE = 80;

const wordsOf = (query) => query.trim().split(/\s+/).filter(Boolean);
// Small p-values, ranks and Smin are the interesting ones, but large scores.
const isBetterSmall = ({ name }) => /^[pq]($|_)|(^|_)rank$|^smin$/.test(name);

// A test of whether a row has this word in one of the columns. If some text has the whole word, nothing less will do,
// so that G1 does not bring G10. If none has, the word may be the beginning of another, but never of a longer number.
function wordTest(columns, word) {
  const start = `(?<![a-z0-9])${word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}`;
  // Each distinct text is searched once, however many rows have it.
  const textsWith = (pattern) => columns.map((column) => column.texts.map((text) => pattern.test(text)));
  let hasWord = textsWith(new RegExp(`${start}(?![a-z0-9])`, "i"));
  if (!hasWord.some((texts) => texts.includes(true))) hasWord = textsWith(new RegExp(`${start}(?!(?<=\\d)\\d)`, "i"));
  return (row) => columns.some((column, at) => hasWord[at][column.values[row]]);
}

// A filter is a control, and a function that gives the tests which a row must pass as the control now stands.
function wordsFilter(columns, label) {
  const control = html("input", { type: "search", placeholder: "Filter", "aria-label": label });
  const textColumns = columns.filter((column) => column.kind === "text");
  return { control, tests: () => wordsOf(control.value).map((word) => wordTest(textColumns, word)) };
}

function choiceFilter(column, choices, label) {
  const options = choices.sort(alphabetical).map((choice) => html("option", { value: choice }, choice));
  const control = html("select", { "aria-label": label }, html("option", { value: "" }, "all"), options);
  const isChosen = (row) => shown(valueAt(column, row)) === control.value;
  return { control, tests: () => (control.value ? [isChosen] : []) };
}

// A bare number is a least value or, where small is better, a greatest. A sign before it says which is meant.
function boundFilter(column, label) {
  const usualSign = isBetterSmall(column) ? "≤" : "≥";
  const title = "A number, or a bound such as >0.5 or <0.05";
  const control = html("input", { placeholder: usualSign, title, "aria-label": label });
  function tests() {
    const [, sign, digits] = control.value.trim().match(/^([<>]=?|[≤≥])?\s*(.*)$/);
    // The values have single precision, in which 0.7 is a little less than 0.7.
    const asStored = column.values instanceof Float32Array ? Math.fround : Number;
    const bound = asStored(Number(digits));
    control.setAttribute("aria-invalid", Number.isNaN(bound));
    if (!digits || Number.isNaN(bound)) return [];
    const atLeast = (value) => value >= bound;
    const atMost = (value) => value <= bound;
    const comparisons = {
      ">": (value) => value > bound,
      "<": (value) => value < bound,
      ">=": atLeast,
      "≥": atLeast,
      "<=": atMost,
      "≤": atMost,
    };
    const passes = comparisons[sign ?? usualSign];
    return [(row) => passes(column.values[row])];
  }
  return { control, tests };
}

function columnFilter(column, rows) {
  const label = `Filter by ${heading(column.name)}`;
  if (column.kind === "flag") return choiceFilter(column, ["yes", "no"], label);
  if (column.kind !== "text") return boundFilter(column, label);
  const codes = new Set(rows.map((row) => column.values[row]));
  const choices = [...codes].map((code) => column.texts[code]).filter(Boolean);
  const isList = GENE_LISTS.includes(column.name) || column.name in LINE_BREAKS;
  const areFew = choices.length <= MOST_CHOICES && choices.every((choice) => choice.length <= LONGEST_CHOICE);
  return areFew && !isList ? choiceFilter(column, choices, label) : wordsFilter([column], label);
}
