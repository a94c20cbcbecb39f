// The address says which game is shown, and which section: #standings&game=ID&move=7.

/** The section that the address names, if any. */
const linkedSection = () => byId(location.hash.slice(1).split("&")[0]);

/** Make each link to a section keep the game that the address names. */
function keepGameInSectionLinks() {
  addEventListener("click", (event) => {
    const section = event.target.closest("a[href^='#']")?.hash.slice(1);
    const game = new URLSearchParams([...linked()].filter(([key]) => ["game", "move", "seat"].includes(key)));
    if (!section || !byId(section) || !game.has("game") || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    location.hash = `${section}&${game}`;
    byId(section).scrollIntoView(); // The address may be as it was, and then no change is announced.
  });
}

/** Go to the section that the address names, or else to `node`, which shows its game. */
function goToLinked(node) {
  const section = linkedSection();
  if (!section) node.focus({ preventScroll: true });
  (section ?? node).scrollIntoView();
}
