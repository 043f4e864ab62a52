// Measures every figure on the page, and lists what a reader could not read or publish.
() => {
  const faults = [];
  const holds = (box, { x, y }, room) => x > box.left + room && x < box.right - room && y > box.top + room && y < box.bottom - room;
  const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);

  // Points along each line of data, on the screen. matplotlib clips its lines of data, and no others.
  function dataPoints(drawing) {
    const lines = [...drawing.querySelectorAll("polyline, path[clip-path]")].filter((line) => getComputedStyle(line).fill === "none");
    return lines.flatMap((line) => {
      const toScreen = line.getScreenCTM();
      const step = line.getTotalLength() / 20;
      return step ? Array.from({ length: 21 }, (_, at) => line.getPointAtLength(at * step).matrixTransform(toScreen)) : [];
    });
  }

  for (const figure of document.querySelectorAll("figure")) {
    const fault = (what, text = "") => faults.push(`${figure.dataset.name}: ${what} ${text}`);
    const drawing = figure.querySelector("svg");
    const frame = drawing.getBoundingClientRect();
    const points = dataPoints(drawing);
    const level = [];
    if (!drawing.querySelector(".title")?.textContent) fault("no title");
    for (const text of drawing.querySelectorAll("text")) {
      const words = text.textContent;
      if (!words.trim()) continue;
      const box = text.getBoundingClientRect();
      const { a, b } = text.getScreenCTM();
      const size = Math.hypot(a, b) * parseFloat(getComputedStyle(text).fontSize);
      if (size < 9.995) fault(`${size.toFixed(1)} px`, words);
      if (!holds(frame, { x: box.left, y: box.top }, -1) || !holds(frame, { x: box.right, y: box.bottom }, -1)) fault("clipped", words);
      // The box of slanted text is mostly empty.
      if (Math.abs(a * b) > 0.01) continue;
      if (points.some((point) => holds(box, point, 1))) fault("struck through", words);
      const other = level.find((each) => shared(box, each.box, "left", "right") > 3 && shared(box, each.box, "top", "bottom") > 3);
      if (other) fault(`written over ${other.words}`, words);
      level.push({ box, words });
    }
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is wider than the screen");
  return faults;
};
