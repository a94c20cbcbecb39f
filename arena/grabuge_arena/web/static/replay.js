// Starts the page of one game.

const viewer = new Viewer();
loadData("game").then(([game]) => {
  const followLink = () => viewer.open(game, linked());
  addEventListener("hashchange", followLink);
  followLink();
});
