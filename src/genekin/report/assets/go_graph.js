// A gene's terms on the GO graph. The terms are chosen and placed as in plots/go_layout.py. Lengths are in pixels.

const TERM_BOX = { width: 168, height: 46 };
const COLUMN_GAP = 30;
const ROW_GAP = 8;
const GRAPH_MARGIN = 2;
const LINE_HEIGHT = 13;
const MOST_LINES = 3;
// One line of a name: up to 26 characters that end with a word, or 26 of a word that is longer.
const NAME_LINE = /\S.{0,25}(?=\s|$)|\S{26}/g;
// The most characters that fit across a box.
const BOX_CHARACTERS = 29;
// An edge that skips a column passes behind other boxes, and is paler.
const LONG_EDGE_COLOUR = "#D5D9DE";

// A map from each of the terms, and from each of their ancestors, to the set of its own ancestors.
function ancestorSets(terms, parentsOf) {
  const ancestors = new Map();
  function visit(term) {
    if (!ancestors.has(term)) {
      const above = parentsOf(term).flatMap((parent) => [parent, ...visit(parent)]);
      ancestors.set(term, new Set(above));
    }
    return ancestors.get(term);
  }
  terms.forEach(visit);
  return ancestors;
}

// The terms and the lowest ancestors that join them, as a map from each to its parents in the drawing.
function condensed(terms, parentsOf) {
  const ancestors = ancestorSets(terms, parentsOf);
  const nodes = [...ancestors.keys()];
  const isAbove = (upper, lower) => ancestors.get(lower).has(upper);
  const termsBelow = (node) => terms.filter((term) => term === node || isAbove(node, term)).length;

  // No two branches meet in an ancestor if one of its children leads to all the same terms.
  function joinsBranches(node) {
    const children = nodes.filter((child) => parentsOf(child).includes(node));
    return children.every((child) => termsBelow(child) < termsBelow(node));
  }
  const kept = nodes.filter((node) => terms.includes(node) || joinsBranches(node)).sort();

  function nearestAbove(node) {
    const above = kept.filter((other) => isAbove(other, node));
    return above.filter((upper) => !above.some((between) => isAbove(upper, between)));
  }
  return new Map(kept.map((node) => [node, nearestAbove(node)]));
}

// Give each term the column of its depth. Leaves take the rows in turn, and a parent sits beside its children.
function layout(graph) {
  const nodes = [...graph.keys()];
  const childrenOf = (node) => nodes.filter((child) => graph.get(child).includes(node));
  const depthOf = (node) => Math.max(-1, ...graph.get(node).map(depthOf)) + 1;
  const atDepth = (depth) => nodes.filter((node) => depthOf(node) === depth);
  const leavesOf = (node) => (childrenOf(node).length ? childrenOf(node).flatMap(leavesOf) : [node]);
  const leaves = [...new Set(atDepth(0).flatMap(leavesOf))];
  const places = new Map();

  function preferredRow(node) {
    if (leaves.includes(node)) return leaves.indexOf(node);
    const rows = childrenOf(node).map((child) => places.get(child).row);
    return rows.reduce((sum, row) => sum + row, 0) / rows.length;
  }

  // Children are placed before their parents. A term moves down if the one above it is in the way.
  for (let column = Math.max(...nodes.map(depthOf)); column >= 0; column--) {
    let firstFreeRow = 0;
    for (const node of atDepth(column).sort((a, b) => preferredRow(a) - preferredRow(b))) {
      const row = Math.max(preferredRow(node), firstFreeRow);
      places.set(node, { column, row });
      firstFreeRow = row + 1;
    }
  }
  return places;
}

// The lines of a box. The note follows the name if there is room, has a line of its own if not, or else cuts it short.
function boxLines(name, note) {
  const wrapped = name.match(NAME_LINE);
  const lines = wrapped.slice(0, MOST_LINES);
  const last = lines.length - 1;
  if (wrapped.length > MOST_LINES) lines[last] = `${lines[last].slice(0, 17)}…`;
  const noteFits = lines[last].length + note.length < BOX_CHARACTERS;
  if (!noteFits && lines.length < MOST_LINES) return [...lines, note];
  lines[last] = lines[last].slice(0, BOX_CHARACTERS - note.length) + note;
  return lines;
}

// An ancestor's box is open.
const boxColours = (colour) => ({ fill: pale(colour), stroke: colour === OPEN ? GREY : colour });

function termBox(term, name, corner, { colour, note } = { colour: OPEN, note: "" }) {
  const lines = boxLines(name.trim() || term, note);
  const x = corner.x + TERM_BOX.width / 2;
  const firstY = corner.y + TERM_BOX.height / 2 - (LINE_HEIGHT * (lines.length - 1)) / 2;
  return svg(
    "a",
    { href: addressOf("term", term) },
    svg("title", {}, name),
    svg("rect", { ...corner, ...TERM_BOX, rx: 5, ...boxColours(colour) }),
    lines.map((line, at) => textAt({ x, y: firstY + LINE_HEIGHT * at }, line, { "font-size": 10 })),
  );
}

function edgeBetween(parentCorner, childCorner) {
  const from = { x: parentCorner.x + TERM_BOX.width, y: parentCorner.y + TERM_BOX.height / 2 };
  const to = { x: childCorner.x, y: childCorner.y + TERM_BOX.height / 2 };
  const skipsAColumn = to.x - from.x > COLUMN_GAP;
  return lineOf(from, to, skipsAColumn ? LONG_EDGE_COLOUR : GREY);
}

// `marks` maps each of the gene's terms to its colour and a note, and `key` has a text for each colour.
function goGraph({ title, marks, key, parentsOf, nameOf }) {
  const graph = condensed([...marks.keys()], parentsOf);
  const colours = new Set([...marks.values()].map(({ colour }) => colour));
  const meanings = Object.entries(key).filter(([colour]) => colours.has(colour));
  if (graph.size > marks.size) meanings.push([OPEN, "ancestor"]);
  const sampleOf = (colour) => ({ x, y }) =>
    svg("rect", { x: x - 5, y: y - 5, width: 14, height: 10, rx: 2, ...boxColours(colour) });
  const legend = keyOf(meanings.map(([colour, text]) => ({ text, sample: sampleOf(colour) })), CHART.title);
  const corners = new Map();
  for (const [node, { column, row }] of layout(graph)) {
    const x = GRAPH_MARGIN + column * (TERM_BOX.width + COLUMN_GAP);
    const y = legend.bottom + row * (TERM_BOX.height + ROW_GAP);
    corners.set(node, { x, y });
  }
  const edges = [];
  for (const [node, parents] of graph) {
    for (const parent of parents) edges.push(edgeBetween(corners.get(parent), corners.get(node)));
  }
  const boxes = [...corners].map(([node, corner]) => termBox(node, nameOf(node), corner, marks.get(node)));
  const allCorners = [...corners.values()];
  const width = Math.max(...allCorners.map(({ x }) => x)) + TERM_BOX.width + GRAPH_MARGIN;
  const height = Math.max(...allCorners.map(({ y }) => y)) + TERM_BOX.height + GRAPH_MARGIN;
  return chart(title, { width, height }, legend.parts, edges, boxes);
}
