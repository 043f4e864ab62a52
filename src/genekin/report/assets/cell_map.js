// A program's scores on the data's UMAP. The cells are one picture, and all text stays text. Lengths are in pixels.

const CELL_MAP = { left: 20, top: 48, side: 300, inset: 10 };
// The picture has this many pixels for each of the page's, so that it can be printed.
const MAP_RESOLUTION = 4;
// The cells' dots together cover this share of the map, unless that makes them larger than this radius.
const DOTS_COVER = 0.35;
const LARGEST_DOT = 3;

// Maps values to the pixels across the map.
function acrossMap(values) {
  const least = Math.min(...values);
  const range = Math.max(...values) - least || 1;
  return (value) => CELL_MAP.inset + ((CELL_MAP.side - 2 * CELL_MAP.inset) * (value - least)) / range;
}

// The address of a picture of the cells. The highest are drawn last, and so lie on top.
function cellsPicture(cells, program, placeOf) {
  const { colours, steps } = SETTINGS.embedding;
  const pixels = MAP_RESOLUTION * CELL_MAP.side;
  const picture = html("canvas", { width: pixels, height: pixels });
  const pen = picture.getContext("2d");
  pen.scale(MAP_RESOLUTION, MAP_RESOLUTION);
  const radius = Math.min(CELL_MAP.side * Math.sqrt(DOTS_COVER / Math.PI / cells.length), LARGEST_DOT);
  const [xs, ys, levels] = ["x", "y", program].map((name) => cells.column(name).values);
  for (const row of cells.all().sort((a, b) => levels[a] - levels[b])) {
    const { x, y } = placeOf({ x: xs[row], y: ys[row] });
    pen.fillStyle = blended(colours, levels[row] / steps);
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  }
  return picture.toDataURL();
}

function cellTypeNames(names, placeOf) {
  const halo = { stroke: "white", "stroke-width": 4, "stroke-linejoin": "round", "paint-order": "stroke" };
  return names.all().map((row) => {
    const { x, y } = placeOf(names.record(row));
    return textAt({ x: CELL_MAP.left + x, y: CELL_MAP.top + y }, names.value("name", row), halo);
  });
}

function cellMapFigure(tables, facts) {
  if (!SETTINGS.embedding) return null;
  const { kind, colours } = SETTINGS.embedding;
  const { left, top, side } = CELL_MAP;
  const cells = tables.embedding;
  const [across, up] = ["x", "y"].map((name) => acrossMap(cells.column(name).values));
  const placeOf = ({ x, y }) => ({ x: across(x), y: side - up(y) });
  const [range] = tables.colour_ranges.records("program", facts.program);
  const key = colourKey({ ...range, colours, title: "Score (SD)" }, CHART.title + 6);
  const leftTitle = { x: 9, y: top + side / 2 };
  const names = cellTypeNames(tables.name_places, placeOf);
  const drawing = chart(
    programTitle(facts),
    { width: Math.max(left + side + 2, key.width), height: top + side + 22 },
    key.parts,
    svg("image", { x: left, y: top, width: side, height: side, href: cellsPicture(cells, facts.program, placeOf) }),
    svg("rect", { x: left, y: top, width: side, height: side, fill: "none", stroke: LIGHT }),
    names,
    textAt({ x: left + side / 2, y: top + side + 12 }, `${kind} 1`),
    textAt(leftTitle, `${kind} 2`, upright(leftTitle)),
  );
  let caption = `Scores on the input's own ${kind}.`;
  if (cells.length < SETTINGS.cell_count) {
    caption += ` ${shown(cells.length)} of ${shown(SETTINGS.cell_count)} ${SETTINGS.word}, with more than their share of rare types.`;
  }
  if (names.length < SETTINGS.embedding.cell_types) caption += " Not every cell type's name fits.";
  return figureOf(`${facts.program}_${kind}`, caption, drawing);
}
