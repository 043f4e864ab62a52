// Sorting and writing out the rows of a table.

const alphabetical = new Intl.Collator("en", { numeric: true }).compare;

// The place of each of a column's texts in alphabetical order, where G2 comes before G10. Empty text has none.
function textRanks(column) {
  const codes = [...column.texts.keys()].sort((a, b) => alphabetical(column.texts[a], column.texts[b]));
  const ranks = [];
  codes.forEach((code, rank) => {
    ranks[code] = column.texts[code] ? rank : NaN;
  });
  return ranks;
}

// Missing values come last in either direction.
function sorted(rows, column, { ascending }) {
  const ranks = column.kind === "text" ? textRanks(column) : null;
  const key = (row) => (ranks ? ranks[column.values[row]] : column.values[row]);
  const direction = ascending ? 1 : -1;
  return [...rows].sort((a, b) => {
    const missingLast = Number.isNaN(key(a)) - Number.isNaN(key(b));
    return missingLast || direction * (key(a) - key(b));
  });
}

// A value as in the run's own files: six digits, and a leading apostrophe on text that a spreadsheet would run.
function tsvField(value) {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Number.isNaN(value)) return "";
  if (Number.isInteger(value)) return String(value);
  if (typeof value === "number") return String(Number(value.toPrecision(6)));
  const looksLikeFormula = /^'*[=+\-@\t\r]/.test(value);
  const text = looksLikeFormula ? `'${value}` : value;
  const needsQuotes = /["\t\r\n]/.test(text);
  return needsQuotes ? `"${text.replaceAll('"', '""')}"` : text;
}

function asTsv(columns, rows) {
  const lineOf = (values) => `${values.map(tsvField).join("\t")}\n`;
  const valuesOf = (row) => columns.map((column) => valueAt(column, row));
  return lineOf(columns.map((column) => column.name)) + rows.map(valuesOf).map(lineOf).join("");
}
