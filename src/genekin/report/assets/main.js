// Starting the page, and showing the view that its address names, such as #gene=TP53.

function showView(tables) {
  const [kind, name] = [...new URLSearchParams(location.hash.slice(1))][0] ?? [];
  const panel = document.getElementById("view");
  if (!kind) panel.hidden = true;
  // Any other address leads to a section of the page, and leaves the view as it is.
  if (!["gene", "term", "group", "program"].includes(kind)) return;
  const notFound = { title: name, content: [note(`This run has no such ${kind}.`)] };
  const { title, content } = VIEWS[kind]?.(tables, name) ?? notFound;
  panel.replaceChildren(html("a", { href: "#", class: "close" }, "Close"), html("h2", {}, title), ...content);
  panel.hidden = false;
  panel.scrollIntoView();
}

async function start() {
  const tables = await loadTables(document.getElementById("payload").textContent);
  document.querySelectorAll("figure").forEach(makeSavable);
  // Until now each table has shown only its first rows, as it does for a reader without JavaScript.
  for (const firstRows of document.querySelectorAll("[data-table]")) {
    firstRows.replaceWith(tableOf(tables[firstRows.dataset.table]));
  }
  for (const place of document.querySelectorAll("[data-drawing]")) {
    place.append(...DRAWINGS[place.dataset.drawing](tables));
  }
  enableSearch(tables);
  addEventListener("hashchange", () => showView(tables));
  showView(tables);
  document.body.dataset.ready = "yes";
}

start();
