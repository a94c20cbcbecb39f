# Your bot against the built-in ones. Play it with: grabuge-arena run league.yaml
# After an edit the same command plays your bot's games anew, on the same deals.

players: 4
partners: same    # Each bot partners a copy of itself. Try mixed.
deals: 20         # for each match. Raise it for a surer rating: only the new deals are played.

bots:
  - name: mine
$bot
  - greedy
  - book
  - planner
