// Charts with a title, axes and a key. Lengths are in pixels.

const CHART = { row: 16, title: 26, axis: 46, key: 20, edge: 14, plotWidth: 220, plotHeight: 220, keyWidth: 130 };
// A label is cut to this width, and shows whole under the pointer.
const WIDEST_LABEL = 250;
const NARROWEST_PLOT = 130;
// The width of the screen that the borders of the page and of a view take.
const PAGE_MARGINS = 80;
const LABEL_FONT = "11px sans-serif";
const TITLE_SIZE = 12;
const TITLE_FONT = `bold ${TITLE_SIZE}px sans-serif`;
// A key goes on to another line rather than grow wider than this.
const KEY_WIDTH = 330;
// An axis has at most about this many steps.
const AXIS_STEPS = 5;

const measurer = document.createElement("canvas").getContext("2d");

function textWidth(text, font = LABEL_FONT) {
  measurer.font = font;
  return Math.ceil(measurer.measureText(text).width);
}

function shortened(text) {
  if (textWidth(text) <= WIDEST_LABEL) return text;
  let kept = text;
  while (textWidth(`${kept}…`) > WIDEST_LABEL) kept = kept.slice(0, -1);
  return `${kept}…`;
}

const widestOf = (labels) => Math.max(0, ...labels.map((label) => textWidth(shortened(label))));
const tooltip = (text) => svg("title", {}, text);
const upright = ({ x, y }) => ({ transform: `rotate(-90 ${x} ${y})` });
const rounded = (value) => String(Number(value.toPrecision(2)));

// A label that ends at a place, and links to `address` if there is one.
function labelAt(place, text, { address, ...attributes } = {}) {
  const label = textAt(place, shortened(text), { "text-anchor": "end", ...attributes });
  if (shortened(text) !== text) label.append(tooltip(text));
  return address ? svg("a", { href: address }, label) : label;
}

// A title is as large in every drawing, whatever units that is drawn in.
function titleAt(place, title, pixelsPerUnit = 1) {
  const font = { "font-family": "sans-serif", "font-size": TITLE_SIZE / pixelsPerUnit, "font-weight": "bold", fill: INK };
  return textAt(place, title, { class: "title", "text-anchor": "start", ...font });
}

// The whole drawing. Text that reaches beyond this size is taken in when the figure is framed.
function chart(title, size, ...children) {
  return canvas(size, titleAt({ x: 2, y: 10 }, title), ...children);
}

// Maps values to the pixels from `start` to `end`, with a share of room beyond the extremes, and has round ticks.
function scaleOf(values, start, end, roomShare = 0.05) {
  const finite = values.filter(Number.isFinite);
  const least = finite.reduce((a, b) => Math.min(a, b), Infinity);
  const most = finite.reduce((a, b) => Math.max(a, b), -Infinity);
  const room = most > least ? roomShare * (most - least) : 1;
  const low = least - room;
  const high = most + room;
  const roughStep = (high - low) / AXIS_STEPS;
  const power = 10 ** Math.floor(Math.log10(roughStep));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= roughStep);
  const ticks = [];
  for (let count = Math.ceil(low / step); count * step <= high; count++) ticks.push(Number((count * step).toPrecision(12)));
  return { start, end, ticks, at: (value) => start + ((end - start) * (value - low)) / (high - low) };
}

// An axis title is centred under its axis, unless that would take it past the left edge.
const titleCentre = (start, end, title) => Math.max((start + end) / 2, textWidth(title) / 2 + 2);
const widthWithAxis = (start, end, title) => Math.max(end, titleCentre(start, end, title) + textWidth(title) / 2) + CHART.edge;

function bottomAxis({ start, end, ticks, at }, y, title) {
  return [
    lineOf({ x: start, y }, { x: end, y }, INK),
    ...ticks.map((tick) => lineOf({ x: at(tick), y }, { x: at(tick), y: y + 4 }, INK)),
    ...ticks.map((tick) => textAt({ x: at(tick), y: y + 13 }, String(tick))),
    textAt({ x: titleCentre(start, end, title), y: y + 31 }, title),
  ];
}

function leftAxis({ start, end, ticks, at }, x, title) {
  const titlePlace = { x: 9, y: (start + end) / 2 };
  return [
    lineOf({ x, y: start }, { x, y: end }, INK),
    ...ticks.map((tick) => lineOf({ x: x - 4, y: at(tick) }, { x, y: at(tick) }, INK)),
    ...ticks.map((tick) => labelAt({ x: x - 6, y: at(tick) }, String(tick))),
    labelAt(titlePlace, title, { "text-anchor": "middle", ...upright(titlePlace) }),
  ];
}

// A key that begins at the height `top`. Each entry has a text, and a function that draws its sample at a place.
function keyOf(entries, top) {
  const place = { x: 0, y: top + 6 };
  const parts = entries.flatMap(({ text, sample }) => {
    const width = widestOf([text]) + 34;
    if (place.x > 0 && place.x + width > KEY_WIDTH) Object.assign(place, { x: 0, y: place.y + CHART.row });
    const { x, y } = place;
    place.x += width;
    return [sample({ x: x + 9, y }), labelAt({ x: x + 21, y }, text, { "text-anchor": "start" })];
  });
  return { parts: svg("g", { class: "key" }, parts), bottom: entries.length ? place.y + 14 : top };
}

// The entries of a key of dots. `meanings` is an object with a text for each colour.
function dotMeanings(meanings) {
  return Object.entries(meanings).map(([fill, text]) => ({
    text,
    sample: ({ x, y }) => svg("circle", { cx: x + 3, cy: y, r: 4, fill, stroke: fill === OPEN ? GREY : "none" }),
  }));
}

// The colour at a share from 0 to 1 of the way along some evenly spaced ones.
function blended(colours, share) {
  const place = Math.min(Math.max(share, 0), 1) * (colours.length - 1);
  const first = Math.min(Math.floor(place), colours.length - 2);
  const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  const mixed = (at) => channel(colours[first], at) * (first + 1 - place) + channel(colours[first + 1], at) * (place - first);
  return `rgb(${[1, 3, 5].map((at) => Math.round(mixed(at)))})`;
}

// A bar of the colours, on one line with its title and the values at its ends.
function colourKey({ colours, low, high, title }, y) {
  const before = `${title}: ≤ ${rounded(low)}`;
  const after = `≥ ${rounded(high)}`;
  const left = textWidth(before) + 8;
  const strips = Array.from({ length: CHART.keyWidth / 2 }, (_, at) => {
    const fill = blended(colours, (2 * at) / CHART.keyWidth);
    return svg("rect", { x: left + 2 * at, y: y - 5, width: 3, height: 10, fill });
  });
  const right = left + CHART.keyWidth + 6;
  const ends = [labelAt({ x: left - 4, y }, before), textAt({ x: right, y }, after, { "text-anchor": "start" })];
  return { width: right + textWidth(after) + 4, parts: [...strips, ...ends] };
}

// On a phone a plot is narrower, so that its highest dots are on the screen.
function plotWidthBeside(labelsWidth) {
  const room = document.documentElement.clientWidth - PAGE_MARGINS - labelsWidth;
  return Math.min(Math.max(room, NARROWEST_PLOT), CHART.plotWidth);
}

// Dots in labelled rows. A row has a label and perhaps an address, and is either a dot itself or has several `dots`.
// A dot has a value and a colour, and may have the `reach` of an interval.
function dotChart({ title, rows, axisTitle, key = {} }) {
  const left = widestOf(rows.map((row) => row.label)) + 10;
  const legend = keyOf(dotMeanings(key), CHART.title);
  const top = legend.bottom;
  const bottom = top + CHART.row * rows.length;
  const dotsOf = (row) => row.dots ?? [row];
  const ends = rows.flatMap(dotsOf).flatMap(({ value, reach }) => [value, value - reach, value + reach]);
  const scale = scaleOf([0, ...ends], left, left + plotWidthBeside(left));
  const marks = rows.flatMap((row, at) => {
    const y = top + CHART.row * (at + 0.5);
    const point = (x) => ({ x: scale.at(x), y });
    const dots = dotsOf(row).flatMap(({ value, reach, colour }) => [
      Number.isFinite(reach) && lineOf(point(value - reach), point(value + reach), colour, 2),
      Number.isFinite(value) && svg("circle", { cx: scale.at(value), cy: y, r: 3.5, fill: colour }, tooltip(shown(value))),
    ]);
    const guide = lineOf({ x: left, y }, { x: scale.end, y }, LIGHT);
    return [labelAt({ x: left - 6, y }, row.label, { address: row.address }), guide, ...dots];
  });
  const zero = lineOf({ x: scale.at(0), y: top }, { x: scale.at(0), y: bottom }, GREY);
  const size = { width: widthWithAxis(left, scale.end, axisTitle), height: bottom + CHART.axis };
  return chart(title, size, legend.parts, zero, marks, bottomAxis(scale, bottom, axisTitle));
}

// `rows` have a label and an address. `squares` have a row's and a column's number, a value, and may be `marked`.
function heatMap({ title, rows, columns, squares, key, markMeaning }) {
  const side = CHART.row;
  const left = widestOf(rows.map((row) => row.label)) + 10;
  const colours = colourKey(key, CHART.title + 6);
  const marks = markMeaning ? keyOf(dotMeanings({ [INK]: markMeaning }), CHART.title + CHART.key).parts : [];
  const top = CHART.title + CHART.key * (markMeaning ? 2 : 1) + widestOf(columns) + 10;
  const rowLabels = rows.map(({ label, address }, at) => labelAt({ x: left - 6, y: top + side * (at + 0.5) }, label, { address }));
  const columnLabels = columns.map((label, at) => {
    const place = { x: left + side * (at + 0.5), y: top - 5 };
    return labelAt(place, label, { "text-anchor": "start", ...upright(place) });
  });
  const grid = svg("g", { class: "squares" });
  for (const { row, column, value, marked } of squares) {
    const x = left + side * column;
    const y = top + side * row;
    const fill = blended(key.colours, (value - key.low) / (key.high - key.low));
    const words = tooltip(`${rows[row].label} in ${columns[column]}: ${shown(value)}`);
    grid.append(svg("rect", { x, y, width: side - 1, height: side - 1, fill }, words));
    if (marked) grid.append(svg("circle", { cx: x + (side - 1) / 2, cy: y + (side - 1) / 2, r: 2.5, fill: INK, stroke: "white", "stroke-width": 0.6 }));
  }
  const size = { width: Math.max(left + side * columns.length + 2, colours.width), height: top + side * rows.length + 4 };
  return chart(title, size, colours.parts, marks, rowLabels, columnLabels, grid);
}

// `points` have x, y and a name, and `lines` are lists of points. With `columns`, x counts those labels from 0.
function scatterChart({ title, points, lines = [], columns, xTitle, yTitle }) {
  const left = 58;
  const right = left + Math.max(CHART.plotWidth, 2 * CHART.row * (columns?.length ?? 0));
  const bottom = CHART.title + CHART.plotHeight + 10;
  const ys = scaleOf(points.map((point) => point.y), bottom, CHART.title);
  let xs = scaleOf(points.map((point) => point.x), left, right);
  let axisY = bottom;
  let columnLabels = [];
  if (columns) {
    const columnWidth = (right - left) / columns.length;
    xs = { ...xs, ticks: [], at: (x) => left + columnWidth * (x + 0.5) };
    const fits = widestOf(columns) < columnWidth - 4;
    columnLabels = columns.map((label, at) => {
      if (fits) return textAt({ x: xs.at(at), y: bottom + 13 }, label);
      const place = { x: xs.at(at), y: bottom + 5 };
      return labelAt(place, label, upright(place));
    });
    if (!fits) axisY += widestOf(columns) - 12;
  }
  const axis = bottomAxis(xs, bottom, xTitle);
  // The axis title is the last part, and goes below any upright labels.
  axis.at(-1).setAttribute("y", axisY + 31);
  const joined = lines.map((line) => {
    const corners = line.map(({ x, y }) => `${xs.at(x)},${ys.at(y)}`).join(" ");
    return svg("polyline", { points: corners, fill: "none", stroke: GREY, "stroke-opacity": 0.6 });
  });
  const dots = points.map(({ x, y, name }) =>
    svg("circle", { cx: xs.at(x), cy: ys.at(y), r: 3, fill: BLUE, "fill-opacity": 0.75 }, tooltip(name)),
  );
  const size = { width: widthWithAxis(left, right, xTitle), height: axisY + CHART.axis };
  return chart(title, size, leftAxis(ys, left, yTitle), axis, columnLabels, joined, dots);
}
