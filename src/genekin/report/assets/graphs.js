// The drawings of a gene's view. Styles are attributes, so that a saved SVG keeps them.

const [BLUE, ORANGE, GREY, INK] = ["#0072B2", "#E69F00", "#8A8F98", "#1F2933"];
const PALE = { [BLUE]: "#C7E0EE", [ORANGE]: "#FAEAC7", [GREY]: "#FFFFFF" };

const canvas = (width, height, ...children) =>
  svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": "sans-serif", "font-size": 11, fill: INK }, ...children);
const lineOf = ([x1, y1], [x2, y2], stroke, width = 1) => svg("line", { x1, y1, x2, y2, stroke, "stroke-width": width });
const textAt = ([x, y], text, more = {}) => svg("text", { x, y, "text-anchor": "middle", "dominant-baseline": "central", ...more }, text);

// `neighbours` have a name and, optionally, a correlation and a mark. `links` are pairs among them.
function neighbourhood(gene, neighbours, links) {
  const centre = [215, 175];
  const around = (at, radius) => {
    const angle = (2 * Math.PI * at) / neighbours.length - Math.PI / 2;
    return [centre[0] + radius * Math.cos(angle), centre[1] + radius * Math.sin(angle)];
  };
  const places = new Map(neighbours.map((other, at) => [other.name, around(at, 120)]));
  const strongest = Math.max(...neighbours.map((other) => Math.abs(other.correlation ?? 1)));
  const nodes = neighbours.map((other, at) => {
    const [[cx, cy], label, colour] = [around(at, 120), around(at, 138), other.marked ? BLUE : GREY];
    const side = label[0] - centre[0];
    const text = other.name + (other.correlation === undefined ? "" : ` ${other.correlation.toFixed(2)}`);
    const anchor = { "text-anchor": Math.abs(side) < 15 ? "middle" : side > 0 ? "start" : "end" };
    return svg("a", { href: addressOf("gene", other.name) }, svg("circle", { cx, cy, r: 7, fill: other.marked ? BLUE : "white", stroke: colour }), textAt(label, text, anchor));
  });
  return canvas(430, 345,
    links.map(([a, b]) => lineOf(places.get(a), places.get(b), "#E4E7EB")),
    neighbours.map((other) => lineOf(centre, places.get(other.name), GREY, 0.4 + (2 * Math.abs(other.correlation ?? 0.3)) / strongest)),
    nodes,
    svg("rect", { x: centre[0] - 42, y: centre[1] - 13, width: 84, height: 26, rx: 13, fill: PALE[ORANGE], stroke: ORANGE }),
    textAt(centre, gene, { "font-weight": "bold" }));
}

// The terms and the lowest ancestors that join them, each with its drawn parents. As gk.pl.dag chooses them.
function condensed(terms, parentsOf) {
  const lineages = new Map();
  const ancestors = (term) => {
    if (!lineages.has(term)) lineages.set(term, new Set(parentsOf(term).flatMap((parent) => [parent, ...ancestors(parent)])));
    return lineages.get(term);
  };
  terms.forEach(ancestors);
  const all = [...lineages.keys()];
  const covered = (node) => terms.filter((term) => term === node || ancestors(term).has(node)).length;
  const kept = all.filter((node) => terms.includes(node) || !all.some((child) => parentsOf(child).includes(node) && covered(child) === covered(node)));
  return new Map(kept.sort().map((node) => {
    const above = kept.filter((other) => ancestors(node).has(other));
    return [node, above.filter((parent) => !above.some((between) => ancestors(between).has(parent)))];
  }));
}

// Columns by depth. Leaves take the rows in turn, and a parent sits by its children.
function layout(graph) {
  const nodes = [...graph.keys()];
  const children = (node) => nodes.filter((child) => graph.get(child).includes(node));
  const depth = (node) => Math.max(-1, ...graph.get(node).map(depth)) + 1;
  const leavesOf = (node) => (children(node).length ? children(node).flatMap(leavesOf) : [node]);
  const leaves = [...new Set(nodes.filter((node) => !depth(node)).flatMap(leavesOf))];
  const places = new Map();
  for (let column = Math.max(...nodes.map(depth)); column >= 0; column--) {
    const wished = (node) => (leaves.includes(node) ? leaves.indexOf(node) : children(node).reduce((sum, child) => sum + places.get(child)[1], 0) / children(node).length);
    let row = -1;
    for (const node of nodes.filter((node) => depth(node) === column).sort((a, b) => wished(a) - wished(b))) places.set(node, [column, (row = Math.max(wished(node), row + 1))]);
  }
  return places;
}

// `marks` maps each term to its colour and a note.
function goGraph(marks, parentsOf, nameOf) {
  const graph = condensed([...marks.keys()], parentsOf);
  const [width, height, gap] = [156, 44, 30];
  const corners = new Map([...layout(graph)].map(([node, [column, row]]) => [node, [2 + column * (width + gap), 2 + row * (height + 8)]]));
  const edges = [...graph].flatMap(([node, parents]) => parents.map((parent) => {
    const [from, to] = [corners.get(parent), corners.get(node)];
    return lineOf([from[0] + width, from[1] + height / 2], [to[0], to[1] + height / 2], to[0] - from[0] > width + gap ? "#D5D9DE" : GREY);
  }));
  const boxes = [...corners].map(([node, [x, y]]) => {
    const { colour, note } = marks.get(node) ?? { colour: GREY, note: "" };
    const wrapped = nameOf(node).match(/\S.{0,25}(?=\s|$)|\S{26}/g) ?? [node];
    const lines = wrapped.length > 3 ? [...wrapped.slice(0, 2), `${wrapped[2].slice(0, 17)}…`] : wrapped;
    if (lines.at(-1).length + note.length > 28 && lines.length < 3) lines.push(note);
    else lines.push(lines.pop().slice(0, 29 - note.length) + note);
    return svg("a", { href: addressOf("term", node) }, svg("title", {}, nameOf(node)),
      svg("rect", { x, y, width, height, rx: 5, fill: PALE[colour], stroke: colour }),
      lines.map((line, at) => textAt([x + width / 2, y + height / 2 + 12 * (at - (lines.length - 1) / 2)], line, { "font-size": 10 })));
  });
  const reach = (axis) => Math.max(...[...corners.values()].map((corner) => corner[axis]));
  return canvas(reach(0) + width + 2, reach(1) + height + 2, edges, boxes);
}

// `points` have a donor, a group and z. The first group is blue.
function donorPlot(points, first) {
  const donors = [...new Set(points.map((point) => point.donor))];
  const [low, high] = [Math.min(0, ...points.map((point) => point.z)), Math.max(0.1, ...points.map((point) => point.z))];
  const x = (z) => 120 + (290 * (z - low)) / (high - low);
  const y = (donor) => 14 + 18 * donors.indexOf(donor);
  const bottom = 14 + 18 * donors.length;
  return canvas(430, bottom + 24,
    donors.flatMap((donor) => [lineOf([114, y(donor)], [416, y(donor)], "#E4E7EB"), textAt([106, y(donor)], donor.slice(0, 16), { "text-anchor": "end" })]),
    lineOf([x(0), 4], [x(0), bottom - 6], GREY),
    [...new Set([0, high])].map((z) => textAt([x(z), bottom + 6], z.toFixed(2))),
    points.map((point) => svg("circle", { cx: x(point.z), cy: y(point.donor), r: 5, fill: point.group === first ? BLUE : ORANGE })));
}
