// Opening the view that an address names, such as #gene=TP53, and keeping the reader's place for Back and Close.

const VIEW_KINDS = ["gene", "term", "group", "program"];
const panel = document.getElementById("view");

// What the reader left at each entry of the browser's history: the view's own elements, and so its filters, order and
// pages, and how far everything was scrolled.
const visits = new Map();
let currentVisit = null;
// Where Close leads: a section of the page, and the height on the screen at which the reader left it.
let closePlace = null;

// The kind and the name of the thing that an address shows. An address of a section, or none, gives null.
function subjectOf(address) {
  const [kind, name] = [...new URLSearchParams(address.slice(1))][0] ?? [];
  return VIEW_KINDS.includes(kind) ? { kind, name } : null;
}

function fillPanel(subject, elements) {
  panel.dataset.subject = subject;
  panel.replaceChildren(...elements);
  panel.hidden = !elements.length;
}

function openView(tables, { kind, name }) {
  const why = kind === "gene" ? SETTINGS.absent_gene : `This run has no such ${kind}.`;
  const { title, content } = VIEWS[kind]?.(tables, name) ?? { title: name, content: [note(why)] };
  fillPanel(name, [html("a", { href: "#", class: "close" }, "Close"), html("h2", {}, title), ...content]);
  frameFigures(panel);
  panel.scrollIntoView();
}

function closeView() {
  fillPanel("", []);
  if (closePlace) scrollBy(0, closePlace.section.getBoundingClientRect().top - closePlace.top);
}

// Note the section from which a link opens a view. For the search box, that is the first one on the screen.
function noteClosePlace(link) {
  const isOnScreen = (section) => section.getBoundingClientRect().bottom > link.closest("nav").offsetHeight;
  const section = link.closest("section") ?? [...document.querySelectorAll("header, section")].find(isOnScreen);
  if (section && section !== panel) closePlace = { section, top: section.getBoundingClientRect().top };
}

function rememberVisit() {
  visits.set(currentVisit, {
    subject: panel.dataset.subject,
    elements: [...panel.childNodes],
    sideways: [...panel.querySelectorAll(".scroll")].map((box) => [box, box.scrollLeft]),
    height: scrollY,
    closePlace,
  });
}

function restoreVisit(id) {
  const visit = visits.get(id);
  currentVisit = id;
  closePlace = visit.closePlace;
  fillPanel(visit.subject, visit.elements);
  for (const [box, left] of visit.sideways) box.scrollLeft = left;
  scrollTo(0, visit.height);
}

// Show what the address names. An address of a section leaves the view as it is.
function beginVisit(tables) {
  // The history outlives a reload of the page, so a count would not tell its entries apart.
  currentVisit = Math.random();
  history.replaceState(currentVisit, "");
  const subject = subjectOf(location.hash);
  if (subject) openView(tables, subject);
  else if (location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  else closeView();
}

function enableViews(tables) {
  history.scrollRestoration = "manual";
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    const asksForAnotherTab = event.ctrlKey || event.metaKey || event.shiftKey;
    if (!link || asksForAnotherTab) return;
    event.preventDefault();
    const address = link.getAttribute("href");
    rememberVisit();
    if (subjectOf(address)) noteClosePlace(link);
    history.pushState(null, "", address);
    beginVisit(tables);
  });
  addEventListener("popstate", ({ state }) => {
    rememberVisit();
    if (visits.has(state)) restoreVisit(state);
    else beginVisit(tables);
  });
  beginVisit(tables);
}
