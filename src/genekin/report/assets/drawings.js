// What all drawings are made of. Styles are attributes, so that a saved SVG keeps them. Lengths are in pixels.

const BLUE = "#0072B2";
const ORANGE = "#E69F00";
const GREEN = "#009E73";
const GREY = "#8A8F98";
const LIGHT = "#E4E7EB";
const INK = "#1F2933";
// The fill of an open dot.
const OPEN = "#FFFFFF";
// A pale colour is this much white, and the rest is the colour itself.
const WHITE_IN_PALE = 0.78;

// The fill of a shape with this outline.
const pale = (colour) => blended([colour, OPEN], WHITE_IN_PALE);

function canvas({ width, height }, ...children) {
  const font = { "font-family": "sans-serif", "font-size": 11, fill: INK };
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...font }, ...children);
}

function lineOf(from, to, stroke, width = 1) {
  return svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, stroke, "stroke-width": width });
}

function textAt({ x, y }, text, attributes = {}) {
  return svg("text", { x, y, "text-anchor": "middle", "dominant-baseline": "central", ...attributes }, text);
}
