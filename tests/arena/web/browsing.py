"""Finding the browsers, and reading a drawn table."""

import os

from tests.tools import needs

CHROMIUM = os.environ.get("CHROMIUM", "chromium")  # a name on PATH, or a path
FIREFOX = os.environ.get("FIREFOX", "firefox-esr")
needs_chromium = needs(CHROMIUM)
needs_firefox = needs(FIREFOX)

# The cards as the eye reads them, with ? for one that is face down.
READ_TABLE = """() => {
  const cards = (node) => [...node.querySelectorAll(".card:not(.slot, .more)")]
    .map((card) => card.textContent.replace("10", "T") || "?").join("");
  const under = (pile) => Number(pile.querySelector(".more")?.textContent ?? 0);
  const each = (selector, read) => [...document.querySelectorAll(selector)].map(read);
  return {
    hands: each(".hand", cards),
    tops: each(".pile", (pile) => cards(pile).slice(-1)),
    depths: each(".pile", (pile) => cards(pile).length + under(pile)),
    centre: each(".centre", cards)[0],
    magazines: each(".magazine", (node) => [cards(node), +node.querySelector("b").textContent]),
    stock: +document.querySelector(".stock b").textContent,
  };
}"""


def table_of(game, viewer=None):
    """What READ_TABLE should find."""
    piles = [pile for table in game.tables for pile in table]
    return {
        "hands": [x if viewer in (None, s) else "?" * len(x) for s, x in enumerate(game.hands)],
        "tops": [pile[-1:] for pile in piles],
        "depths": [len(pile) for pile in piles],
        "centre": game.centre,
        "magazines": [[cards[:1], len(cards)] for cards in game.magazines],
        "stock": len(game.stock),
    }
