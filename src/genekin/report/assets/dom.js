// Making elements and files. Text only ever enters the page as text nodes.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== null && child !== false));
  return node;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const addressOf = (kind, name) => `#${kind}=${encodeURIComponent(name)}`;
const linkTo = (kind, name, text = name) => html("a", { href: addressOf(kind, name) }, text);
const heading = (name) => name.replaceAll("_", " ");

function shown(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "string") return value;
  if (Number.isNaN(value)) return "";
  if (Number.isInteger(value) || Math.abs(value) >= 1000) return Math.round(value).toLocaleString("en");
  return Math.abs(value) < 0.001 ? value.toExponential(1) : Math.abs(value) < 1 ? value.toFixed(3) : value.toPrecision(3);
}

function saveFile(name, type, content) {
  const address = URL.createObjectURL(new Blob([content], { type }));
  html("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

function makeSavable(figure) {
  const drawing = figure.querySelector("svg");
  const onclick = () => saveFile(`${figure.dataset.name}.svg`, "image/svg+xml", new XMLSerializer().serializeToString(drawing));
  figure.classList.toggle("wide", drawing.width.baseVal.value > 620);
  figure.querySelector("figcaption").append(html("button", { onclick }, "Save SVG"));
  return figure;
}

function figureOf(name, caption, drawing) {
  return makeSavable(html("figure", { "data-name": name }, html("div", { class: "scroll" }, drawing), html("figcaption", {}, caption)));
}
