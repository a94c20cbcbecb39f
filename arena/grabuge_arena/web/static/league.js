// Starts a site, a report or a pack. The address alone says what is shown, and every control changes it.

const facts = JSON.parse(byId("facts").textContent);
const viewer = new Viewer();
const gameList = new GameList();
let ladder = null; // the bots, each with its list's file and its own part of the page
let requests = 0; // so that a slow file never overtakes a later choice

const chosenBot = () => facts.own ?? (linked().get("bot") || null);
const botOf = (name) => ladder.bots.find(([label]) => label === name) ?? [name, ladder.list, ""];

async function loadLadder() {
  [ladder] = await loadData("ladder.js");
  shortNames = new Map(Object.entries(ladder.short));
  keepingPlace(() => Object.entries(ladder.parts ?? {}).forEach(([id, markup]) => replacePart(id, markup)));
  fitBoard();
}

function showBot(name) {
  fillMenu(byId("list-bot"), "All: the latest games", ladder?.bots.map(([label]) => label) ?? [], name);
  replacePart("bot", ladder ? botOf(name)[2] : "");
}

async function showList(isLatest) {
  const name = chosenBot();
  if (name === gameList.bot) return gameList.draw();
  gameList.show([], undefined);
  showBot(name);
  if (!ladder) await loadLadder();
  const [rows] = await loadData(botOf(name)[1]);
  if (!isLatest()) return;
  showBot(name);
  gameList.show(rows, name);
}

async function showGame(id, isLatest) {
  // An id comes from a link, which anyone can write, and goes into a path and a command.
  const [, match, number, letter] = /^([0-9a-f]+)-([1-9]\d*)([ab])$/.exec(id) ?? [];
  const [file, leg] = [`games/${match}/${number}.js`, "ab".indexOf(letter)];
  const found = match && (inside.has(file) || !facts.command) && (await loadData(file).catch(() => null));
  if (!isLatest()) return;
  gameList.mark(id);
  byId("missing").hidden = !id || Boolean(found);
  byId("missing").querySelector("span").textContent = match ? id : "ID";
  if (!found) return viewer.close();
  await viewer.open({ ...found[0][leg], ...found[1][leg], id, seats: found[0][leg].seats.map(shortName) }, linked());
  byId("game-id").append(" · ", html("a", { href: `#game=${match}-${number}${"ba"[leg]}` }, "the same deal, sides swapped"));
}

/** Show what the address names, and if `reveal`, scroll to it. With no game named, the list's first is shown,
    and if it can be, one that was played to its end. */
async function showAddress(reveal) {
  const [request, link] = [++requests, linked()];
  const isLatest = () => request === requests;
  viewer.stop();
  document.body.classList.toggle("projector", link.has("projector") && !facts.own);
  fitBoard();
  byId("no-list").hidden = true;
  await showList(isLatest).catch(() => isLatest() && (byId("no-list").hidden = false));
  const game = link.get("game")?.trim().toLowerCase();
  if (isLatest()) await showGame(game || (gameList.found.find(({ offender }) => offender === null) ?? gameList.found[0])?.id, isLatest);
  if (!reveal || !isLatest()) return;
  const replay = viewer.root.hidden ? byId("missing") : viewer.root;
  const node = byId(sectionOf(link)) ?? (game ? replay : link.has("bot") && byId("games"));
  if (node === replay) node.focus({ preventScroll: true });
  if (node) node.scrollIntoView();
}

function go(address, reveal) {
  if (address !== location.hash) history.pushState(null, "", address);
  showAddress(reveal);
}

byId("list-bot").oninput = ({ target }) => go(`#games${target.value && `&${new URLSearchParams({ bot: target.value })}`}`, false);
for (const name of FILTERS) byId(`list-${name}`).oninput = ({ target }) => go(addressWith("games", { [name]: target.value }), false);
for (const button of document.querySelectorAll(".retry")) button.onclick = () => showAddress(false);

// A link to a bot starts afresh. One to a game or a section keeps the rest of the view.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const wanted = linked(link.hash);
  const section = sectionOf(wanted);
  go(wanted.has("bot") ? link.hash : addressWith(section, section ? {} : { move: null, seat: null, ...Object.fromEntries(wanted) }), true);
});
addEventListener("hashchange", () => showAddress(true));
addEventListener("resize", fitBoard);
localiseDates(document);
showAddress(true);

if (facts.key) {
  keepUp(facts, async () => {
    await loadLadder();
    const [{ key }, name] = [ladder, chosenBot()];
    const [rows] = await loadData(botOf(name)[1]);
    if (gameList.bot === undefined) await showAddress(false);
    else if (name === gameList.bot) keepingPlace(() => (gameList.offer(rows), showBot(name)));
    return key;
  });
}
