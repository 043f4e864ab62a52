// The run's tables, as payload.py packed them.

const ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, int32: Int32Array, float32: Float32Array, float64: Float64Array };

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
    const code = column ? column.texts.indexOf(text) : -1;
    const rows = [];
    for (let row = 0; code > 0 && row < this.length; row++) if (column.values[row] === code) rows.push(row);
    return rows;
  }

  record(row) {
    return Object.fromEntries(this.columns.map((column) => [column.name, valueAt(column, row)]));
  }

  records(name, text) {
    return this.where(name, text).map((row) => this.record(row));
  }
}

function valueAt(column, row) {
  const value = column.values[row];
  return column.kind === "text" ? column.texts[value] : column.kind === "flag" ? Boolean(value) : value;
}

async function loadTables(encoded) {
  const text = atob(encoded);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const buffer = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const length = new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, length)));
  const unpack = (column) => ({ ...column, values: new ARRAYS[column.array](buffer, 8 + length + column.offset, column.length) });
  return Object.fromEntries(Object.entries(header).map(([name, columns]) => [name, new Table(name, columns.map(unpack))]));
}
