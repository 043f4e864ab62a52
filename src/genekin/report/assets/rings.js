// Genes on a ring: one gene's neighbours, and a group's protein network. Lengths are in pixels.

const RING = { leastRadius: 95, row: 14, nameGap: 11, dot: 6 };
const EDGE_COLOUR = "#B4BBC4";
const CENTRE_BOX = { padding: 10, height: 24 };

// The places of the labels' genes, clockwise from the top. They are evenly spaced in height and not along the ring, so
// that level names never touch one another.
function ringOf(labels, top) {
  const onRight = Math.ceil(labels.length / 2);
  const radius = Math.max(RING.leastRadius, (RING.row * onRight) / 2);
  const halfWidth = RING.leastRadius;
  const centre = { x: widestOf(labels.slice(onRight)) + RING.nameGap + halfWidth + 2, y: top + radius };
  const places = labels.map((_, at) => {
    const side = at < onRight ? 1 : -1;
    const share = side > 0 ? (at + 0.5) / onRight : (at - onRight + 0.5) / (labels.length - onRight);
    const down = side * (2 * share - 1);
    return { x: centre.x + side * halfWidth * Math.sqrt(1 - down ** 2), y: centre.y + radius * down, side };
  });
  const width = centre.x + halfWidth + RING.nameGap + widestOf(labels.slice(0, onRight)) + 2;
  return { centre, places, size: { width, height: top + 2 * radius + RING.row } };
}

function geneDot({ name, label = name, marked, radius = RING.dot }, { x, y, side }) {
  const colours = marked ? { fill: BLUE, stroke: BLUE } : { fill: OPEN, stroke: GREY };
  return svg(
    "a",
    { href: addressOf("gene", name) },
    svg("circle", { cx: x, cy: y, r: radius, ...colours }),
    labelAt({ x: x + side * RING.nameGap, y }, label, { "text-anchor": side > 0 ? "start" : "end" }),
  );
}

// `genes` have a name, and may have a label and a radius and be marked. `links` are pairs of their names. With a
// `hub`, that gene is in the middle, joined to each of the others by a spoke of its `spokeWidth`. `key` is a dot key.
function geneRing({ title, genes, links = [], hub, key }) {
  const legend = keyOf(dotMeanings(key), CHART.title);
  const { centre, places, size } = ringOf(genes.map(({ name, label }) => label ?? name), legend.bottom + RING.dot);
  const placeOf = new Map(genes.map(({ name }, at) => [name, places[at]]));
  const edges = links.map(([one, other]) => lineOf(placeOf.get(one), placeOf.get(other), hub ? LIGHT : EDGE_COLOUR, 0.7));
  const middle = [];
  if (hub) {
    const width = textWidth(hub, TITLE_FONT) + 2 * CENTRE_BOX.padding;
    const { height } = CENTRE_BOX;
    const box = { x: centre.x - width / 2, y: centre.y - height / 2, width, height, rx: height / 2 };
    middle.push(...genes.map(({ spokeWidth }, at) => lineOf(centre, places[at], GREY, spokeWidth)));
    middle.push(svg("rect", { ...box, fill: pale(ORANGE), stroke: ORANGE }));
    middle.push(textAt(centre, hub, { "font-weight": "bold" }));
  }
  const dots = svg("g", { class: "genes" }, genes.map((gene, at) => geneDot(gene, places[at])));
  return chart(title, size, legend.parts, svg("g", { class: "edges" }, edges), middle, dots);
}
