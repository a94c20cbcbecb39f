// Following a link to a game, whose deal is loaded only then.

/** `onShow` is told each game's id, or null when the address names none. */
function startReplays(onShow) {
  const viewer = new Viewer();
  let requests = 0;

  async function loadGame(id) {
    // An id comes from a link, which anyone can write.
    const [, match, number, letter] = /^([0-9a-f]+)-([1-9]\d*)([ab])$/.exec(id);
    const leg = "ab".indexOf(letter);
    const [games, texts] = await loadData(`games/${match}/${number}.js`);
    const [game, { talk, cause, wire }] = [games[leg], texts[leg]];
    for (const [index, info, say] of talk) game.replies[index].splice(4, 2, info, say);
    return [{ ...game, cause: cause ?? game.cause }, wire];
  }

  async function followLink() {
    const link = linked();
    const id = link.get("game")?.trim().toLowerCase();
    const request = ++requests;
    if (!id) {
      onShow(null);
      viewer.close();
      byId("missing").hidden = true;
      return;
    }
    const found = await loadGame(id).catch(() => null);
    if (request !== requests) return; // Another link has been followed meanwhile.
    onShow(id);
    byId("missing").hidden = found !== null;
    if (found) {
      viewer.open(found[0], link, found[1]);
      const twin = id.slice(0, -1) + (id.endsWith("a") ? "b" : "a");
      byId("game-id").append(" · ", html("a", { href: `#game=${twin}` }, "the same deal, sides swapped"));
    } else {
      viewer.close();
      byId("missing").textContent = `No replay of game ${id} can be loaded. A game shows once both games of its deal have been played and published.`;
    }
    goToLinked(found ? viewer.root : byId("missing"));
  }

  keepGameInSectionLinks();
  addEventListener("hashchange", followLink);
  followLink();
}
