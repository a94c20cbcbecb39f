// The list of games, and following links to them.

function startGames({ bots, places, games: rows, evidence, command }) {
  const stored = [...document.querySelectorAll("script[data-game]")];
  const replays = new Map(stored.map((node) => [node.dataset.game, node]));
  const games = rows.map(([id, ranks, winner, reason, offender, magazines, turns]) => {
    return { id, seats: ranks.map((rank) => bots[rank]), winner, reason, offender, magazines, turns };
  });
  const viewer = new Viewer(byId("viewer"));
  const [bot, result, search, replayable] = ["bot", "result", "id", "replay"].map((x) => byId(`filter-${x}`));
  let current = null;

  function wanted(game) {
    const seats = [...game.seats.keys()].filter((seat) => !bot.value || game.seats[seat] === bots[bot.value]);
    const fits = {
      "": () => true,
      won: (seat) => game.winner === seat % 2,
      lost: (seat) => game.winner === 1 - (seat % 2),
      drawn: () => game.winner === null,
      forfeit: (seat) => game.offender === seat,
    }[result.value];
    const named = game.id.includes(search.value.trim().toLowerCase());
    return named && seats.some(fits) && (!replayable.checked || replays.has(game.id));
  }

  function row(game) {
    const { id, seats, winner, reason, offender } = game;
    const link = html("a", { href: `#game=${id}`, class: replays.has(id) ? "watch" : "", "aria-label": `Game ${id}` });
    link.append(html("span", "wide", id.slice(0, id.indexOf("-") + 1)), id.slice(id.indexOf("-") + 1));
    const side = (team) => html("td", winner === team ? "name won" : "name lost", sideName(seats, team));
    const plain = reason === "limit" ? (winner === null ? "draw at the limit" : "turn limit") : "magazine";
    const ending = offender === null ? plain : html("span", "tag fault", `${reason}: ${seats[offender]}`);
    return html(
      "tr",
      { "data-id": id },
      html("td", "text id", link),
      side(0),
      side(1),
      html("td", {}, game.magazines.join("–"), offender === null ? "" : html("small", "narrow", reason)),
      html("td", "wide", grouped(game.turns)),
      html("td", "text wide soft", ending),
    );
  }

  function markCurrent() {
    for (const node of byId("game-rows").children) node.classList.toggle("current", node.dataset.id === current);
  }

  function list() {
    const found = games.filter(wanted);
    byId("game-rows").replaceChildren(...found.map(row));
    byId("found").textContent = `${grouped(found.length)} of ${grouped(games.length)} listed`;
    markCurrent();
  }

  function explainAbsence(id) {
    const game = games.find((each) => each.id === id);
    // An id comes from a link, which anyone can write, and the command is made to be pasted.
    const safe = /^[0-9a-f]+-\d+[ab]$/.test(id) ? id : "ID";
    byId("absent").replaceChildren(
      html("p", "sides", game ? `${sideName(game.seats, 0)} v ${sideName(game.seats, 1)}` : "Another game"),
      ...(game && evidence[id] ? faultNodes(game.offender, ...evidence[id]) : []),
      html("p", {}, "This file holds no replay of this game. Whoever has the league's results can make one:"),
      html("pre", "command", `${command} --game ${safe} | grabuge replay - --html game.html`),
    );
  }

  /** Gives the element that shows the game. */
  function show(id, link) {
    current = id;
    markCurrent();
    byId("absent").hidden = replays.has(id);
    if (!replays.has(id)) {
      viewer.close();
      explainAbsence(id);
      return byId("absent");
    }
    viewer.open(JSON.parse(replays.get(id).textContent), link, evidence[id]?.[1]);
    const twin = id.slice(0, -1) + (id.endsWith("a") ? "b" : "a");
    if (replays.has(twin)) byId("game-id").append(" · ", html("a", { href: `#game=${twin}` }, "the same deal, sides swapped"));
    return viewer.root;
  }

  function followLink() {
    const link = linked();
    if (!link.get("game")) return false;
    const node = show(link.get("game").trim().toLowerCase(), link);
    node.focus({ preventScroll: true });
    node.scrollIntoView();
    return true;
  }

  bot.append(new Option("Any", ""), ...botOptions(bots, places));
  replayable.checked = replays.size > 0;
  for (const filter of [bot, result, search, replayable]) filter.oninput = list;
  byId("game-rows").onclick = ({ target }) => {
    // The address may name this game already, and then no change would be announced.
    const link = target.closest("tr")?.querySelector("a");
    if (link?.hash === location.hash) followLink();
    else if (link && !target.closest("a")) link.click();
  };
  addEventListener("hashchange", followLink);
  list();
  const openable = games.filter((game) => replays.has(game.id));
  const first = openable.find((game) => game.offender === null) ?? openable[0];
  if (!followLink() && first) show(first.id, new URLSearchParams());
}
