// Starts a league's report.

const league = JSON.parse(byId("league").textContent);
if (byId("games")) {
  if (league.opponents) startOpponents(league);
  startGames(league);
}
