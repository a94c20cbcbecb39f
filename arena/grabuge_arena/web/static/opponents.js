// Head to head, one bot at a time, for a league that is too large for a grid.

const botOptions = (bots, places) => bots.map((name, rank) => new Option(places[rank] ? `${places[rank]}. ${name}` : name, rank));

function startOpponents({ bots, places, opponents }) {
  const menu = byId("opponents-of");
  function row([rank, wins, draws, losses]) {
    const share = (wins + draws / 2) / (wins + draws + losses);
    return html(
      "tr",
      {},
      html("td", "rank", places[rank]),
      html("th", { class: "name", scope: "row" }, bots[rank]),
      html("td", {}, `${wins}–${draws}–${losses}`),
      html("td", `cell heat${Math.round(8 * share)}`, `${Math.round(100 * share)}%`),
    );
  }
  menu.append(...botOptions(bots, places));
  drawFrom([menu], () => byId("opponents").replaceChildren(...opponents[menu.value].map(row)));
}
