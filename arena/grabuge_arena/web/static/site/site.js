// Starts the public site: the chosen bot, the projector view and the updates.

const BOARD_ROWS = 16; // in one column of the projector view

const stamp = JSON.parse(byId("stamp").textContent);
const gameList = new GameList();
let bots = null; // by name: its list's file, and its history as markup
let chosenBot = linked().get("bot");

/** `around` is given the change to the page, and makes it. */
async function showBot(around = (change) => change()) {
  const name = chosenBot;
  const bot = bots.get(name);
  const [rows] = await loadData(bot?.file ?? "lists/latest.js");
  if (name !== chosenBot) return;
  byId("list-bot").value = bot ? name : "";
  around(() => {
    replacePart("bot", bot?.markup ?? "");
    gameList.show(rows, bot ? name : null);
  });
}

function fitBoard() {
  const count = byId("board").querySelectorAll("li").length;
  const columns = Math.max(1, Math.ceil(count / BOARD_ROWS));
  byId("board").style.setProperty("--columns", columns);
  byId("board").style.setProperty("--rows", Math.max(8, Math.ceil(count / columns)));
}

/** Load what is published. If any of it fails, the stamp stays behind, and the next poll tries again. */
async function update() {
  stamp.key = null;
  const [ladder] = await loadData("ladder.js");
  keepingPlace(() => Object.entries(ladder.parts).forEach(([id, markup]) => replacePart(id, markup)));
  fitBoard();
  bots = new Map(ladder.bots.map(([name, file, markup]) => [name, { file, markup }]));
  fillMenu(byId("list-bot"), [["All: the latest games", ""], ...ladder.bots.map(([name]) => [name, name])]);
  await showBot(keepingPlace);
  stamp.key = ladder.key;
}

const sayUnloaded = () => (byId("found").textContent = "The games can't be loaded. Is the whole folder here?");

function followSiteLink() {
  document.body.classList.toggle("projector", linked().has("projector"));
  if (!linked().has("bot")) return;
  chosenBot = linked().get("bot");
  if (bots) showBot().catch(sayUnloaded);
  if (!linked().has("game")) byId("games").scrollIntoView();
}

byId("list-bot").oninput = ({ target }) => {
  chosenBot = target.value;
  showBot().catch(sayUnloaded);
};
addEventListener("hashchange", followSiteLink);
localiseDates(document);
fitBoard();
followSiteLink();
startReplays((id) => gameList.mark(id));
update().catch(sayUnloaded);
keepUp(stamp, update);
