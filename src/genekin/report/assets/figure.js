// A figure on the page: its frame, its caption, and the button that saves it.

// A drawing shrinks to fit the screen until its smallest text has this many pixels, and then it scrolls.
const SMALLEST_TEXT = 10;
// The room around text that reaches the edge of a drawing, and the height of a title, in the drawing's own units.
const FRAME_ROOM = 2;
const TITLE_HEIGHT = 18;

function makeSavable(figure) {
  function save() {
    const drawing = figure.querySelector("svg").cloneNode(true);
    // Its least width, and its links, mean something only on this page.
    drawing.removeAttribute("style");
    drawing.querySelectorAll("a").forEach((link) => link.replaceWith(...link.querySelectorAll(":scope > :not(title)")));
    const text = new XMLSerializer().serializeToString(drawing);
    saveFile(`${fileName(figure, figure.dataset.name)}.svg`, "image/svg+xml", text);
  }
  figure.querySelector("figcaption").append(html("button", { onclick: save }, "Save SVG"));
  return figure;
}

function figureOf(name, caption, drawing) {
  const scrolling = html("div", { class: "scroll" }, drawing);
  return makeSavable(html("figure", { "data-name": name }, scrolling, html("figcaption", {}, caption)));
}

// The box that holds a drawing and all its text, in the drawing's own units, and the size of its smallest text.
function measured(drawing) {
  const { x, y, width, height } = drawing.viewBox.baseVal;
  const box = { left: x, top: y, right: x + width, bottom: y + height, smallest: Infinity };
  // A drawing from Python has labels to its left and below it, and beyond those only an empty margin.
  if (drawing.closest("figure").dataset.title) Object.assign(box, { left: Infinity, bottom: -Infinity });
  const fromScreen = drawing.getScreenCTM().inverse();
  for (const text of drawing.querySelectorAll("text")) {
    const { left, top, right, bottom } = text.getBoundingClientRect();
    if (left === right) continue;
    const first = new DOMPoint(left, top).matrixTransform(fromScreen);
    const last = new DOMPoint(right, bottom).matrixTransform(fromScreen);
    box.left = Math.min(box.left, first.x - FRAME_ROOM);
    box.top = Math.min(box.top, first.y - FRAME_ROOM);
    box.right = Math.max(box.right, last.x + FRAME_ROOM);
    box.bottom = Math.max(box.bottom, last.y + FRAME_ROOM);
    box.smallest = Math.min(box.smallest, parseFloat(getComputedStyle(text).fontSize));
  }
  return box;
}

// Only the browser knows how wide its letters are, so every drawing is framed here, once it is on the page. The frame
// grows to hold all text, and a drawing that was made in Python gets its title above everything else.
function frameFigures(part) {
  const drawings = [...part.querySelectorAll("figure svg")];
  // All are measured before any is changed, so that the page is laid out only once.
  const boxes = drawings.map(measured);
  drawings.forEach((drawing, at) => {
    const box = boxes[at];
    const pixelsPerUnit = drawing.width.baseVal.value / drawing.viewBox.baseVal.width;
    const { title } = drawing.closest("figure").dataset;
    if (title) {
      box.top -= TITLE_HEIGHT;
      box.right = Math.max(box.right, box.left + textWidth(title, TITLE_FONT) / pixelsPerUnit + 4 * FRAME_ROOM);
      drawing.append(titleAt({ x: box.left + FRAME_ROOM, y: box.top + TITLE_HEIGHT / 2 }, title, pixelsPerUnit));
    }
    const width = box.right - box.left;
    const height = box.bottom - box.top;
    drawing.setAttribute("viewBox", [box.left, box.top, width, height].join(" "));
    drawing.setAttribute("width", width * pixelsPerUnit);
    drawing.setAttribute("height", height * pixelsPerUnit);
    drawing.style.minWidth = `${Math.ceil((width * SMALLEST_TEXT) / box.smallest)}px`;
  });
}
