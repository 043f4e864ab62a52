// Starting the page.

async function start() {
  const tables = await loadTables(document.getElementById("payload").textContent);
  document.querySelectorAll("figure").forEach(makeSavable);
  // Until now each table has shown only its first rows, as it does for a reader without JavaScript.
  for (const firstRows of document.querySelectorAll("[data-table]")) {
    const { table, options } = firstRows.dataset;
    firstRows.replaceWith(tableOf(tables[table], JSON.parse(options)));
  }
  for (const place of document.querySelectorAll("[data-drawing]")) {
    place.replaceWith(...DRAWINGS[place.dataset.drawing](tables));
  }
  frameFigures(document);
  enableSearch(tables);
  enableViews(tables);
  document.body.dataset.ready = "yes";
}

start();
