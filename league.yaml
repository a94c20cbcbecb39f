# The example league: the six built-in bots, in a round robin at a table of four.
# `grabuge-arena init` writes a file of your own, with all the settings explained.
players: 4
partners: same   # each bot partners a copy of itself; `mixed` also tells who is a good partner
deals: 28        # for each match; each deal is played twice, with the sides swapped
affinity: true   # keep each game on a core of its own, which is faster for quick bots
bots:
  - random
  - greedy
  - book
  - planner
  - expert
  - master
