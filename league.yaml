# The example league: every built-in bot, in every pairing of partners.
# `grabuge-arena init` writes a file of your own, with all the settings explained.
players: 4
partners: mixed
deals: 20   # for each match; each deal is played twice, with the sides swapped
bots:
  - random
  - greedy
  - book
  - planner
  - expert
