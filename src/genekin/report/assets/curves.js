// Curves of accuracy over thresholds, for the pages of `predict` and `compare`. Lengths are in pixels.

const CURVE_PLOT = { left: 52, width: 270, height: 220 };
const DASHES = { "-": "none", "--": "6 3", ":": "1.5 3", "-.": "6 3 1.5 3" };

// Both axes run from 0 to 1. A line has a label, a colour, a width, dashes and points, and may be `dotted` with them.
// `key` stands in for the lines in the key, where they are too many to name.
function curveChart({ title, lines, key = lines, xTitle, yTitle }) {
  const { left, width, height } = CURVE_PLOT;
  const strokeOf = (line) => ({ stroke: line.colour, "stroke-width": line.width, "stroke-dasharray": DASHES[line.dashes] });
  const sampleOf = (line) => ({ x, y }) => svg("line", { x1: x - 7, y1: y, x2: x + 9, y2: y, ...strokeOf(line) });
  const legend = keyOf(key.map((line) => ({ text: line.label, sample: sampleOf(line) })), CHART.title);
  const bottom = legend.bottom + height;
  const xs = scaleOf([0, 1], left, left + width, 0);
  const ys = scaleOf([0, 1], bottom, legend.bottom + 6, 0);
  // The first line matters most, so it is drawn over the other solid ones. Broken lines hide nothing, and come last.
  const ordered = [...lines].reverse().sort((a, b) => (a.dashes !== "-") - (b.dashes !== "-"));
  const marks = ordered.flatMap((line) => {
    const corners = line.points.filter(({ x, y }) => Number.isFinite(x + y)).map(({ x, y }) => [xs.at(x), ys.at(y)]);
    const dots = line.dotted ? corners.map(([cx, cy]) => svg("circle", { cx, cy, r: 3.5, fill: line.colour })) : [];
    const points = corners.map((corner) => corner.map((pixel) => pixel.toFixed(1))).join(" ");
    return [svg("polyline", { points, fill: "none", ...strokeOf(line) }, tooltip(line.label)), ...dots];
  });
  const size = { width: left + width + CHART.edge, height: bottom + CHART.axis };
  return chart(title, size, legend.parts, leftAxis(ys, left, yTitle), bottomAxis(xs, bottom, xTitle), marks);
}

function curveFigure(tables, { name, title, caption, x, y }) {
  const { styles, axis_titles, most_named } = SETTINGS.curves;
  const lines = styles.map((style) => ({
    ...style,
    points: tables.curves.records("series", style.series).map((point) => ({ x: point[x], y: point[y] })),
  }));
  const axes = { xTitle: axis_titles[x], yTitle: axis_titles[y] };
  if (lines.length <= most_named) return figureOf(name, caption, curveChart({ title, lines, ...axes }));
  const alike = { colour: BLUE, width: 0.6, dashes: "-" };
  const key = [{ ...alike, label: `each of ${lines.length} curves` }];
  return figureOf(name, caption, curveChart({ title, lines: lines.map((line) => ({ ...line, ...alike })), key, ...axes }));
}

function calibrationFigure({ calibration }) {
  if (!calibration) return null;
  const points = allRecords(calibration).map(({ predicted, observed }) => ({ x: predicted, y: observed }));
  const lines = [
    { label: "model", colour: BLUE, width: 2, dashes: "-", dotted: true, points },
    { label: "perfect", colour: GREY, width: 1, dashes: "--", points: [{ x: 0, y: 0 }, { x: 1, y: 1 }] },
  ];
  const drawing = curveChart({ title: "Calibration", lines, xTitle: "Predicted probability", yTitle: "Share that is true" });
  return figureOf("calibration", "Do the probabilities hold? On the diagonal, they do.", drawing);
}

DRAWINGS.curves = (tables) => [
  curveFigure(tables, {
    name: "precision_recall",
    title: "Precision and recall",
    caption: "Over all thresholds.",
    x: "recall",
    y: "precision",
  }),
  curveFigure(tables, {
    name: "ru_mi",
    title: "Information missed, and wrongly added",
    caption: "Nearer the origin is better.",
    x: "ru",
    y: "mi",
  }),
  calibrationFigure(tables),
].filter(Boolean);
