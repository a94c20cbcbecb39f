// A list of games with its filters: one bot's games, or the league's latest.

const ROWS_AT_ONCE = 100;

/** Replace a menu's choices, keeping the one that is chosen. A menu that is the same is not touched. */
function fillMenu(menu, choices) {
  const before = [...menu.options].map((option) => [option.text, option.value]);
  if (JSON.stringify(before) === JSON.stringify(choices)) return;
  const chosen = menu.value;
  menu.replaceChildren(...choices.map(([text, value]) => new Option(text, value, false, value === chosen)));
}

class GameList {
  constructor() {
    this.games = [];
    this.bot = undefined; // null for the league's latest games
    this.current = null;
    this.menus = ["version", "opponent", "result", "fault"].map((name) => byId(`list-${name}`));
    for (const menu of this.menus) menu.oninput = () => this.draw(ROWS_AT_ONCE);
    byId("more").onclick = () => this.draw(this.most + ROWS_AT_ONCE);
    byId("game-rows").onclick = ({ target }) => target.closest("a") || target.closest("tr")?.querySelector("a").click();
  }

  /** Show the rows of site/deals.py. While the bot is the same, the filters stay. */
  show(rows, bot) {
    this.games = rows.map(([id, seats, versions, winner, reason, offender, magazines, turns, date]) => {
      const own = [...seats.keys()].filter((seat) => bot === null || seats[seat] === bot);
      const against = seats.filter((_, seat) => own.some((mine) => (mine + seat) % 2));
      return { id, seats, versions, winner, reason, offender, magazines, turns, date, own, against };
    });
    const same = bot === this.bot;
    this.bot = bot;
    const [version, opponent] = this.menus;
    const versions = new Set(this.games.map((game) => game.versions[game.own[0]]));
    const opponents = new Set(this.games.flatMap((game) => game.against));
    fillMenu(version, [["Any", ""], ...[...versions].sort((a, b) => b - a).map((x) => [`v${x}`, String(x)])]);
    fillMenu(opponent, [["Any", ""], ...[...opponents].sort().map((name) => [name, name])]);
    const faults = new Set(this.games.filter((game) => game.offender !== null).map((game) => game.reason));
    fillMenu(byId("list-fault"), [["Any or none", ""], ["None", "none"], ...[...faults].sort().map((kind) => [kind, kind])]);
    for (const node of byId("games").querySelectorAll(".own")) node.hidden = node.disabled = bot === null;
    if (!same) for (const menu of this.menus) menu.value = "";
    this.draw(same ? this.most : ROWS_AT_ONCE);
  }

  wanted(game) {
    const [version, opponent, result, fault] = this.menus.map((menu) => menu.value);
    const fits = {
      "": () => true,
      won: (seat) => game.winner === seat % 2,
      lost: (seat) => game.winner === 1 - (seat % 2),
      drawn: () => game.winner === null,
      forfeit: (seat) => game.offender === seat,
    }[result];
    if (fault && fault !== (game.offender === null ? "none" : game.reason)) return false;
    const played = !version || game.versions[game.own[0]] === Number(version);
    return played && (!opponent || game.against.includes(opponent)) && game.own.some(fits);
  }

  draw(most) {
    this.most = most;
    const found = this.games.filter((game) => this.wanted(game));
    byId("game-rows").replaceChildren(...found.slice(0, most).map(listRow));
    byId("more").hidden = found.length <= most;
    const all = `${this.bot === null ? "the latest" : "its"} ${grouped(this.games.length)} games`;
    byId("found").textContent = this.games.length ? `${grouped(found.length)} of ${all}` : "No games yet";
    this.mark(this.current);
  }

  mark(id) {
    this.current = id;
    for (const node of byId("game-rows").children) node.classList.toggle("current", node.dataset.id === id);
  }
}

function listRow({ id, seats, versions, winner, reason, offender, magazines, turns, date }) {
  const link = html("a", { href: `#game=${id}`, class: "watch", "aria-label": `Game ${id}` });
  link.append(html("span", "wide", id.slice(0, id.indexOf("-") + 1)), id.slice(id.indexOf("-") + 1));
  const names = seats.map((name, seat) => (versions[seat] > 1 ? `${name} (v${versions[seat]})` : name));
  const side = (team) => html("td", winner === team ? "name won" : "name lost", sideName(names, team));
  const plain = reason === "limit" ? (winner === null ? "draw at the limit" : "turn limit") : "magazine";
  return html(
    "tr",
    { "data-id": id },
    html("td", "text id", link),
    html("td", "text wide soft date", date ? localDates.format(1000 * date) : "–"),
    side(0),
    side(1),
    html("td", {}, magazines.join("–"), offender === null ? "" : html("small", "narrow", reason)),
    html("td", "wide", grouped(turns)),
    html("td", "text wide soft", offender === null ? plain : html("span", "tag fault", `${reason}: ${seats[offender]}`)),
  );
}
