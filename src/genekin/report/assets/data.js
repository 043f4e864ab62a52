// The run's tables, as payload.py packed them.

const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};
// The payload begins with the length of its header, in this many bytes.
const LENGTH_BYTES = 8;

// A table is a list of columns, and a row is only a number. A column has a name, a kind ("text", "flag", "whole" or
// "number") and values. In a column of text, each value is a position in its `texts`, where 0 means missing.
class Table {
  constructor(name, columns) {
    this.name = name;
    this.columns = columns;
    this.length = columns[0]?.values.length ?? 0;
  }

  column(name) {
    return this.columns.find((column) => column.name === name);
  }

  all() {
    return Array.from({ length: this.length }, (_, row) => row);
  }

  // The rows in which a column of text has this value.
  where(name, text) {
    const column = this.column(name);
    const code = column?.texts?.indexOf(text) ?? -1;
    if (code <= 0) return [];
    const rows = [];
    for (let row = 0; row < this.length; row++) {
      if (column.values[row] === code) rows.push(row);
    }
    return rows;
  }

  // The rows in which a column of text has any of a set of values.
  whereAny(name, texts) {
    const column = this.column(name);
    // A column without rows may have been packed as numbers.
    if (!column?.texts) return [];
    const isWanted = column.texts.map((text) => texts.has(text));
    const rows = [];
    for (let row = 0; row < this.length; row++) {
      if (isWanted[column.values[row]]) rows.push(row);
    }
    return rows;
  }

  value(name, row) {
    return valueAt(this.column(name), row);
  }

  // One row as an object, by the names of the columns.
  record(row) {
    return Object.fromEntries(this.columns.map((column) => [column.name, valueAt(column, row)]));
  }

  // The rows in which a column of text has this value, as objects.
  records(name, text) {
    return this.where(name, text).map((row) => this.record(row));
  }
}

function valueAt(column, row) {
  const value = column.values[row];
  if (column.kind === "text") return column.texts[value];
  if (column.kind === "flag") return Boolean(value);
  return value;
}

const allRecords = (table) => table.all().map((row) => table.record(row));

function textColumn(name, texts) {
  return { name, kind: "text", texts: ["", ...texts], values: texts.map((_, row) => row + 1) };
}

// A table of these objects. `kinds` has the name of each column, with its kind.
function tableFrom(name, records, kinds) {
  const columns = Object.entries(kinds).map(([title, kind]) => {
    if (kind === "text") return textColumn(title, records.map((record) => record[title] ?? ""));
    return { name: title, kind, values: records.map((record) => record[title] ?? NaN) };
  });
  return new Table(name, columns);
}

async function decompress(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer();
}

// The tables by name. Their values are views of one buffer, so nothing is parsed or copied.
async function loadTables(base64) {
  const buffer = await decompress(base64);
  const littleEndian = true;
  const headerBytes = new DataView(buffer).getUint32(0, littleEndian);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, LENGTH_BYTES, headerBytes)));
  const valuesStart = LENGTH_BYTES + headerBytes;
  const tables = {};
  for (const [name, columns] of Object.entries(header)) {
    for (const column of columns) {
      column.values = new ARRAYS[column.array](buffer, valuesStart + column.offset, column.length);
    }
    tables[name] = new Table(name, columns);
  }
  return tables;
}
