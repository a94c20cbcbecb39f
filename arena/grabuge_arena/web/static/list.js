// A list of games, filtered as the address says: one bot's games, or the league's latest.

const ROWS_AT_ONCE = 100;
const FILTERS = ["version", "opponent", "result", "fault"];
const localDates = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const RESULTS = {
  won: (game, seat) => game.winner === seat % 2,
  lost: (game, seat) => game.winner === 1 - (seat % 2),
  drawn: (game) => game.winner === null,
  forfeited: (game, seat) => game.offender === seat,
};

let shortNames = new Map(); // from ladder.js
const shortName = (name) => shortNames.get(name) ?? name;

/** Give a menu these values after a first choice that has none, and choose one. Its nodes stay if they can. */
function fillMenu(menu, none, values, chosen) {
  const all = ["", ...new Set([...values, chosen ?? ""].filter((value) => value !== "").map(String))];
  if (JSON.stringify([...menu.options].map((option) => option.value)) !== JSON.stringify(all)) {
    menu.replaceChildren(...all.map((value) => new Option(shortName(value) || none, value)));
  }
  menu.value = chosen ?? "";
}

class GameList {
  constructor() {
    this.show([], undefined);
    byId("more").onclick = () => this.draw(this.most + ROWS_AT_ONCE);
    byId("game-rows").onclick = ({ target }) => target.closest("a") || target.closest("tr")?.querySelector("a").click();
  }

  /** Show the rows of deals.py. `bot` is null for everyone's games, and undefined while none are loaded. */
  show(rows, bot) {
    this.bot = bot;
    this.rows = rows;
    this.games = rows.flatMap(([id, seats, versions, winner, reason, offender, magazines, turns, date]) => {
      const own = [...seats.keys()].filter((seat) => bot === null || seats[seat] === bot);
      const against = seats.filter((_, seat) => own.some((mine) => (mine + seat) % 2));
      const fault = offender === null ? "none" : reason;
      return own.length ? [{ id, seats, versions, winner, reason, offender, magazines, turns, date, own, against, fault }] : [];
    });
    byId("newer").hidden = true;
    this.draw(ROWS_AT_ONCE);
  }

  /** Newer rows wait behind a button while the reader can see the list, so that nothing moves. */
  offer(rows) {
    if (JSON.stringify(rows) === JSON.stringify(this.rows)) return;
    if (!this.games.length || !(inSight(byId("list")) || byId("list").contains(document.activeElement))) return this.show(rows, this.bot);
    Object.assign(byId("newer"), { hidden: false, textContent: "Show the new games", onclick: () => this.show(rows, this.bot) });
  }

  draw(most = this.most) {
    const link = linked();
    const [version, opponent, result, fault] = FILTERS.map((name) => link.get(name));
    const choices = {
      version: this.games.map((game) => game.versions[game.own[0]]).sort((one, other) => other - one),
      opponent: this.games.flatMap((game) => game.against).sort(),
      result: Object.keys(RESULTS).slice(this.bot ? 0 : 2),
      fault: this.games.map((game) => game.fault).sort(),
    };
    for (const name of FILTERS) fillMenu(byId(`list-${name}`), "Any", choices[name], link.get(name));
    byId("list-version").parentNode.hidden = !this.bot;
    this.found = this.games.filter(
      (game) =>
        (!version || game.versions[game.own[0]] === Number(version)) &&
        (!opponent || game.against.includes(opponent)) &&
        (!fault || fault === game.fault) &&
        (!Object.hasOwn(RESULTS, result) || game.own.some((seat) => RESULTS[result](game, seat))),
    );
    const shown = this.found.slice(0, (this.most = most));
    const key = JSON.stringify(shown);
    if (key !== this.key) byId("game-rows").replaceChildren(...shown.map(listRow));
    this.key = key;
    byId("more").hidden = this.found.length <= most;
    byId("listing").classList.toggle("empty", this.bot !== undefined && !this.games.length);
    const all = `${grouped(this.games.length)} games`;
    const some = this.found.length < this.games.length ? `${grouped(this.found.length)} of ${all} match` : all;
    byId("found").textContent = this.bot === undefined ? "" : this.games.length ? some : "No games here yet";
    this.mark(this.current);
  }

  mark(id) {
    this.current = id;
    for (const node of byId("game-rows").children) node.classList.toggle("current", node.dataset.id === id);
  }
}

function listRow({ id, seats, versions, winner, reason, offender, magazines, turns, date }) {
  const link = html("a", { href: `#game=${id}`, "aria-label": `Game ${id}` }, html("span", "wide", id.split("-")[0] + "-"), id.split("-")[1]);
  const names = seats.map((name, seat) => (versions[seat] > 1 ? `${shortName(name)} (v${versions[seat]})` : shortName(name)));
  const side = (team) => html("td", winner === team ? "name won" : "name lost", ...wrappable(sideName(names, team)));
  const plain = reason === "limit" ? (winner === null ? "draw at the limit" : "turn limit") : "played out";
  return html(
    "tr",
    { "data-id": id },
    html("td", "text id", link),
    html("td", "text wide soft date", date ? localDates.format(1000 * date) : "–"),
    side(0),
    side(1),
    html("td", {}, magazines.join("–")),
    html("td", "wide", grouped(turns)),
    html("td", "text soft", offender === null ? plain : html("span", "tag fault", `${reason} in seat ${offender}`)),
  );
}
