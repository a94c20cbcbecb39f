// Starts the page of one game.

const viewer = new Viewer();
const onlyGame = JSON.parse(byId("frames").textContent);
const followLink = () => viewer.open(onlyGame, linked());
addEventListener("hashchange", followLink);
followLink();
