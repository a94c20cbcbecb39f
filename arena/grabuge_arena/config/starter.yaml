# A Grabuge league. Check it with `grabuge-arena plan FILE`, and play it with
# `grabuge-arena run FILE`. Relative paths start from this file's folder.

players: 4              # 2, 4, 6 or 8
partners: mixed         # mixed, same, or a list such as [[book, mine], [greedy, random]]
deals: 50               # for each match; each deal is played twice, with the sides swapped
time: 10+0.1            # seconds for each seat and game, plus seconds for each turn

bots:
  - random
  - greedy
  - book

  # Your own bot: `grabuge new python mine` writes one to start from.
  # - name: mine
  #   command: python3 bot.py   # no shell runs; a list of arguments works too
  #   cwd: mine                 # the bot's folder
  #   revision: v2              # take that folder from a git revision
  #   build: make               # run once for each version, in a copy of that folder
  #   include: [../common]      # what else it needs in that copy
  #   watch: ["*.py"]           # only a change to these files makes a new version
  #   env: {LOG_LEVEL: debug}
  #   options: {Depth: 3}       # those that the bot declares
  #   memory: 1024              # MiB, under the sandbox

# The other settings, with their defaults:
# name: league          # the title of the report; by default the file's name
# matches_per_bot: 30   # for `mixed`, where a full round robin would be longer
# gauntlet:             # such as [mine]: play only the matches of these bots
# anchor:               # such as book: give every bot's Elo against this one
# seed:                 # a number; by default a secret one, kept with the results
# margin: 0.1           # seconds of grace past the clock
# startup: 10           # seconds for a bot to start, and to get ready for each game
# concurrency:          # games at once; by default one for each core
# affinity: false       # true gives each game its own share of the cores: faster for quick bots
# sandbox:              # true confines the bots (needs Linux and bubblewrap), as bots_from does
# broken: stop          # or skip: play on without the bots that don't build or start
# bots_from:            # a glob such as students/*, with one stranger's bot in each folder
# roster:               # a CSV file with a row for each student
# path:                 # folders that go first on every bot's PATH
# report_info: false    # true puts options, info, say and the wire in the report
# rules: {magazine: 20, discard: many, turn_limit: 1000, talk: penalty}
