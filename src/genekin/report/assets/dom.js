// Making elements and files. Text only ever enters the page as text nodes.

// How long a file that is being saved stays in memory.
const SAVE_MILLISECONDS = 60000;

// Children that are null or false are left out, so that a caller can write `condition && child`.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== null && child !== false));
  return node;
}

function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// The address of the view of a gene, a term or a group.
const addressOf = (kind, name) => `#${kind}=${encodeURIComponent(name)}`;
const linkTo = (kind, name, text = name) => html("a", { href: addressOf(kind, name) }, text);
const distinct = (values) => [...new Set(values)];
const heading = (name) => name.replaceAll("_", " ");

// A value as the page writes it. Fractions get about three digits, and a missing value is empty.
function shown(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "string") return value;
  if (Number.isNaN(value)) return "";
  const size = Math.abs(value);
  if (Number.isInteger(value) || size >= 1000) return Math.round(value).toLocaleString("en");
  if (size < 0.001) return value.toExponential(1);
  if (size < 1) return value.toFixed(3);
  return value.toPrecision(3);
}

function saveFile(name, type, content) {
  const address = URL.createObjectURL(new Blob([content], { type }));
  html("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), SAVE_MILLISECONDS);
}

// The name of a file that is saved from this element. It begins with the subject of the view, or else with the command.
function fileName(element, name) {
  const subject = element.closest("[data-subject]").dataset.subject;
  const whole = name.startsWith(`${subject}_`) ? name : `${subject}_${name}`;
  return whole.replace(/[^\p{L}\p{N}.-]+/gu, "_");
}
