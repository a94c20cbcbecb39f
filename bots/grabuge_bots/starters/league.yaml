# Your bot against the built-in ones. Play it with: grabuge-arena run league.yaml
# After an edit the same command plays your bot's games anew, with new cards.

players: 4
partners: same    # Each bot partners a copy of itself. Try mixed.
deals: 20         # for each match. Raise it for a surer rating: only the new deals are played.
report_info: true # The report shows your bot's info. Leave this out before you share it.

bots:
  - name: mine
    cwd: .        # bot.yaml, in this folder, says how to build and start it
  - greedy
  - book
  - planner
  # Once this folder is in git, an old version can stay on as an opponent:
  # - {name: first, revision: v1}
