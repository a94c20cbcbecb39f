// The list of games, and following links to them.

function startGames({ bots, places, games: rows, totals, played, evidence, timeouts, command }) {
  const stored = [...document.querySelectorAll("script[data-game]")];
  const replays = new Map(stored.map((node) => [node.dataset.game, node]));
  const games = rows.map(([id, ranks, winner, reason, offender, magazines, turns]) => {
    return { id, seats: ranks.map((rank) => bots[rank]), winner, reason, offender, magazines, turns };
  });
  games.sort((one, other) => replays.has(other.id) - replays.has(one.id));
  const opening = games.find((game) => replays.has(game.id))?.id;
  const viewer = new Viewer();
  const filters = ["bot", "opponent", "result", "fault", "id", "replay"].map((name) => byId(`filter-${name}`));
  const [bot, opponent, result, fault, search, replayable] = filters;
  let current = null;

  /** Whether a game passes every filter but that for replays. */
  function matches(game) {
    const holds = (menu, seat) => !menu.value || game.seats[seat] === bots[menu.value];
    const seats = [...game.seats.keys()];
    const own = seats.filter((seat) => holds(bot, seat) && seats.some((other) => (seat + other) % 2 && holds(opponent, other)));
    const fits = {
      "": () => true,
      won: (seat) => game.winner === seat % 2,
      lost: (seat) => game.winner === 1 - (seat % 2),
      drawn: () => game.winner === null,
      forfeit: (seat) => game.offender === seat,
    }[result.value];
    const kind = game.offender === null ? "none" : game.reason;
    return own.some(fits) && ["", kind].includes(fault.value) && game.id.includes(search.value.trim().toLowerCase());
  }

  /** What is shown, and every reason why a game may not be. */
  function summary(matching, shown) {
    const watchable = matching.filter((game) => replays.has(game.id)).length;
    const words = [`Showing ${grouped(shown.length)} of ${grouped(games.length)}, ${grouped(watchable)} with a replay.`];
    if (matching.length < games.length) words.push(`The filters hide ${grouped(games.length - matching.length)}.`);
    if (shown.length < matching.length) {
      words.push(`“Only with a replay” hides ${grouped(matching.length - shown.length)} that match.`);
    }
    if (games.length < played) {
      const counted = bot.value && !opponent.value && !fault.value && !search.value.trim();
      const more = counted && totals[result.value || "any"][bot.value] - matching.length;
      if (!counted) words.push(`The league has ${grouped(played - games.length)} more, which this file doesn't list.`);
      else if (more > 0) words.push(`The league has ${grouped(more)} more that match, which this file doesn't list.`);
    }
    return words.join(" ");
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
    const matching = games.filter(matches);
    const shown = matching.filter((game) => !replayable.checked || replays.has(game.id));
    byId("game-rows").replaceChildren(...shown.map(row));
    byId("found").textContent = summary(matching, shown);
    markCurrent();
  }

  function explainAbsence(id) {
    const game = games.find((each) => each.id === id);
    // An id comes from a link, which anyone can write, and the command is made to be pasted.
    const safe = /^[0-9a-f]+-\d+[ab]$/.test(id) ? id : "ID";
    byId("absent").replaceChildren(
      html("p", "sides", game ? `${sideName(game.seats, 0)} v ${sideName(game.seats, 1)}` : "Another game"),
      ...(game && game.offender !== null ? faultNodes(game, evidence[id]?.[0] ?? game.reason, evidence[id]?.[1], timeouts[id]) : []),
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
    viewer.open(JSON.parse(replays.get(id).textContent), link, evidence[id]?.[1], timeouts[id]);
    const twin = id.slice(0, -1) + (id.endsWith("a") ? "b" : "a");
    if (replays.has(twin)) byId("game-id").append(" · ", html("a", { href: `#game=${twin}` }, "the same deal, sides swapped"));
    const { game, moves } = viewer.tape;
    if (game.offender !== null) byId("game-id").append(" · ", html("a", { href: `#game=${id}&move=${moves.length}` }, "the forfeit"));
    return viewer.root;
  }

  /** An address that names no game stands for the one that the page opens with. */
  function followLink() {
    const id = linked().get("game")?.trim().toLowerCase();
    if (id) goToLinked(show(id, linked()));
    else if (opening) show(opening, new URLSearchParams());
    else {
      byId("absent").hidden = true;
      current = null;
      markCurrent();
    }
  }

  for (const menu of [bot, opponent]) menu.append(new Option("Any", ""), ...botOptions(bots, places));
  byId("game-rows").onclick = ({ target }) => {
    // The address may name this game already, and then no change would be announced.
    const link = target.closest("tr")?.querySelector("a");
    if (link?.hash === location.hash) followLink();
    else if (link && !target.closest("a")) link.click();
  };
  addEventListener("hashchange", followLink);
  keepGameInSectionLinks();
  drawFrom(filters, list);
  followLink();
}
