// Starts an entry's private pack.

const entry = JSON.parse(byId("pack").textContent);
const gameList = new GameList();
localiseDates(document);
startReplays((id) => gameList.mark(id));
loadData("games.js").then(
  ([rows]) => gameList.show(rows, entry),
  () => (byId("found").textContent = "The games can't be loaded. Is the whole folder here, and unpacked?"),
);
