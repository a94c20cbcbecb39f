# Each command or public name, its parameters, and what holds for each. None of it may be dropped.
# `python -m tests.public_surface` adds what is new.
grabuge:
  --version: [optional, switch]
  -h: [optional, switch]
  --help: [optional, switch]
grabuge ask:
  argument 1: [takes a value]
  argument 2: [optional, takes a value, default -]
  --option: [optional, takes a value, repeats]
  --league: [optional, takes a value]
  --players: [optional, takes a value, choice 2, choice 4, choice 6, choice 8]
  --magazine: [optional, takes a value, default 20]
  --discard: [optional, takes a value, choice many, choice one, default many]
  --turn-limit: [optional, takes a value, default 1000]
  --talk: [optional, takes a value, choice penalty, choice forfeit, default penalty]
  --time: [optional, takes a value, default 10+0.1]
  --margin: [optional, takes a value, default 0.1]
  --startup: [optional, takes a value, default 10]
  --seed: [optional, takes a value, default 0]
  --sandbox: [optional, switch]
  --trace: [optional, switch]
  --json: [optional, switch]
  --help: [optional, switch]
grabuge check:
  argument 1: [takes a value]
  --option: [optional, takes a value, repeats]
  --league: [optional, takes a value]
  --startup: [optional, takes a value, default 10]
  --sandbox: [optional, switch]
  --json: [optional, switch]
  --help: [optional, switch]
grabuge game:
  argument 1: [takes a value, repeats]
  --option: [optional, takes a value, repeats]
  --league: [optional, takes a value]
  --players: [optional, takes a value, choice 2, choice 4, choice 6, choice 8]
  --magazine: [optional, takes a value, default 20]
  --discard: [optional, takes a value, choice many, choice one, default many]
  --turn-limit: [optional, takes a value, default 1000]
  --talk: [optional, takes a value, choice penalty, choice forfeit, default penalty]
  --time: [optional, takes a value, default 10+0.1]
  --margin: [optional, takes a value, default 0.1]
  --startup: [optional, takes a value, default 10]
  --seed: [optional, takes a value]
  --sandbox: [optional, switch]
  --trace: [optional, switch]
  --record: [optional, takes a value]
  --json: [optional, switch]
  --help: [optional, switch]
grabuge new:
  argument 1: [takes a value]
  argument 2: [takes a value]
  --help: [optional, switch]
grabuge play:
  argument 1: [optional, takes a value, repeats]
  --option: [optional, takes a value, repeats]
  --league: [optional, takes a value]
  --players: [optional, takes a value, choice 2, choice 4, choice 6, choice 8]
  --magazine: [optional, takes a value, default 20]
  --discard: [optional, takes a value, choice many, choice one, default many]
  --turn-limit: [optional, takes a value, default 1000]
  --talk: [optional, takes a value, choice penalty, choice forfeit, default penalty]
  --time: [optional, takes a value, default 10+0.1]
  --margin: [optional, takes a value, default 0.1]
  --startup: [optional, takes a value, default 10]
  --seed: [optional, takes a value]
  --sandbox: [optional, switch]
  --record: [optional, takes a value]
  --help: [optional, switch]
grabuge replay:
  argument 1: [takes a value]
  --wire: [optional, takes a value]
  --move: [optional, takes a value]
  --seat: [optional, takes a value]
  --position: [optional, switch]
  --html: [optional, takes a value]
  --help: [optional, switch]
grabuge-arena:
  --version: [optional, switch]
  -h: [optional, switch]
  --help: [optional, switch]
grabuge-arena analyse:
  argument 1: [takes a value]
  --out: [optional, takes a value]
  --bot: [optional, takes a value]
  --games: [optional, takes a value]
  --json: [optional, switch]
  --help: [optional, switch]
grabuge-arena export:
  argument 1: [takes a value]
  --out: [optional, takes a value]
  --format: [optional, takes a value, choice json, choice csv, default json]
  --bot: [optional, takes a value]
  --game: [optional, takes a value, repeats]
  --decisions: [optional, switch]
  --records: [optional, takes a value]
  --help: [optional, switch]
grabuge-arena history:
  argument 1: [takes a value]
  --out: [optional, takes a value]
  --bot: [optional, takes a value]
  --json: [optional, switch]
  --help: [optional, switch]
grabuge-arena init:
  argument 1: [optional, takes a value, default league.yaml]
  --help: [optional, switch]
grabuge-arena plan:
  argument 1: [takes a value]
  --out: [optional, takes a value]
  --gauntlet: [optional, takes a value, repeats]
  --all: [optional, switch]
  --help: [optional, switch]
grabuge-arena publish:
  argument 1: [takes a value]
  argument 2: [takes a value]
  --out: [optional, takes a value]
  --private: [optional, takes a value]
  --info: [optional, switch]
  --help: [optional, switch]
grabuge-arena report:
  argument 1: [takes a value]
  --out: [optional, takes a value]
  --help: [optional, switch]
grabuge-arena run:
  argument 1: [takes a value]
  --concurrency: [optional, takes a value]
  --affinity: [optional, switch]
  --scheduler: [optional, takes a value]
  --insecure: [optional, switch]
  --out: [optional, takes a value]
  --json: [optional, switch]
  --sandbox: [optional, switch]
  --gauntlet: [optional, takes a value, repeats]
  --fresh: [optional, switch]
  --replace: [optional, takes a value, repeats]
  --redo: [optional, takes a value, repeats]
  --follow: [optional, switch]
  --publish: [optional, takes a value]
  --top: [optional, takes a value]
  --max-games: [optional, takes a value]
  -v: [optional, switch]
  --verbose: [optional, switch]
  --help: [optional, switch]
grabuge-arena sprt:
  argument 1: [takes a value]
  argument 2: [takes a value]
  --elo0: [optional, takes a value, default 0.0]
  --elo1: [optional, takes a value, default 20.0]
  --alpha: [optional, takes a value, default 0.05]
  --beta: [optional, takes a value, default 0.05]
  --max-deals: [optional, takes a value, default 5000]
  --partner: [optional, takes a value]
  --option: [optional, takes a value, repeats]
  --old-option: [optional, takes a value, repeats]
  --league: [optional, takes a value]
  --out: [optional, takes a value]
  --fresh: [optional, switch]
  --players: [optional, takes a value, choice 2, choice 4, choice 6, choice 8]
  --magazine: [optional, takes a value, default 20]
  --discard: [optional, takes a value, choice many, choice one, default many]
  --turn-limit: [optional, takes a value, default 1000]
  --talk: [optional, takes a value, choice penalty, choice forfeit, default penalty]
  --time: [optional, takes a value, default 10+0.1]
  --margin: [optional, takes a value, default 0.1]
  --startup: [optional, takes a value, default 10]
  --seed: [optional, takes a value]
  --concurrency: [optional, takes a value]
  --affinity: [optional, switch]
  --scheduler: [optional, takes a value]
  --insecure: [optional, switch]
  --sandbox: [optional, switch]
  --json: [optional, switch]
  -v: [optional, switch]
  --verbose: [optional, switch]
  --help: [optional, switch]
grabuge-arena standings:
  argument 1: [takes a value]
  --out: [optional, takes a value]
  --json: [optional, switch]
  --format: [optional, takes a value, choice table, choice csv, choice markdown, choice json, default table]
  --forfeits: [optional, switch]
  --bot: [optional, takes a value]
  --at: [optional, takes a value]
  --anchor: [optional, takes a value]
  --help: [optional, switch]
grabuge-arena tune:
  argument 1: [takes a value]
  --param: [optional, takes a value, repeats]
  --deals: [optional, takes a value, default 1000]
  --against: [optional, takes a value]
  --option: [optional, takes a value, repeats]
  --league: [optional, takes a value]
  --out: [optional, takes a value]
  --fresh: [optional, switch]
  --players: [optional, takes a value, choice 2, choice 4, choice 6, choice 8]
  --magazine: [optional, takes a value, default 20]
  --discard: [optional, takes a value, choice many, choice one, default many]
  --turn-limit: [optional, takes a value, default 1000]
  --talk: [optional, takes a value, choice penalty, choice forfeit, default penalty]
  --time: [optional, takes a value, default 10+0.1]
  --margin: [optional, takes a value, default 0.1]
  --startup: [optional, takes a value, default 10]
  --seed: [optional, takes a value]
  --concurrency: [optional, takes a value]
  --affinity: [optional, switch]
  --scheduler: [optional, takes a value]
  --insecure: [optional, switch]
  --sandbox: [optional, switch]
  --json: [optional, switch]
  -v: [optional, switch]
  --verbose: [optional, switch]
  --help: [optional, switch]
grabuge-bot:
  argument 1: [choice random, choice greedy, choice book, choice planner, choice expert, choice master]
grabuge_arena.Arena: {}
grabuge_arena.Arena():
  league: [position 1, keyword]
  concurrency: [keyword, optional, default None]
  out: [keyword, optional, default None]
  scheduler: [keyword, optional, default None]
  insecure: [keyword, optional, default False]
  affinity: [keyword, optional, default False]
  sandbox: [keyword, optional, default False]
  fresh: [keyword, optional, default False]
  replace: [keyword, optional, default ()]
  gauntlet: [keyword, optional, default ()]
  redo: [keyword, optional, default ()]
  top: [keyword, optional, default None]
  max_games: [keyword, optional, default None]
  _pairing: [keyword, optional, default None]
  _following: [keyword, optional, default None]
grabuge_arena.Arena.__enter__(): {}
grabuge_arena.Arena.__exit__():
  '*': [position 1, optional]
grabuge_arena.Arena.benched: {}
grabuge_arena.Arena.missing: {}
grabuge_arena.Arena.play(): {}
grabuge_arena.Arena.settled: {}
grabuge_arena.Arena.skipped: {}
grabuge_arena.Arena.suspended: {}
grabuge_arena.Arena.total: {}
grabuge_arena.League: {}
grabuge_arena.League.affinity: {}
grabuge_arena.League.anchor: {}
grabuge_arena.League.bots: {}
grabuge_arena.League.concurrency: {}
grabuge_arena.League.deals: {}
grabuge_arena.League.folder: {}
grabuge_arena.League.from_dict():
  data: [position 1, keyword]
  folder: [position 2, keyword, optional, default '.']
grabuge_arena.League.gauntlet: {}
grabuge_arena.League.load():
  path: [position 1, keyword]
grabuge_arena.League.name: {}
grabuge_arena.League.path: {}
grabuge_arena.League.sandbox: {}
grabuge_arena.League.seed: {}
grabuge_arena.Results: {}
grabuge_arena.Results.folder: {}
grabuge_arena.Results.games():
  bot: [position 1, keyword, optional, default None]
grabuge_arena.Results.league: {}
grabuge_arena.Results.open():
  source: [position 1, keyword]
  out: [keyword, optional, default None]
grabuge_arena.Results.record():
  game_id: [position 1, keyword]
grabuge_arena.Results.run: {}
grabuge_arena.Results.standings():
  anchor: [position 1, keyword, optional, default None]
grabuge_arena.sprt():
  new: [position 1, keyword]
  old: [position 2, keyword]
  elo0: [keyword, optional, default 0.0]
  elo1: [keyword, optional, default 20.0]
  alpha: [keyword, optional, default 0.05]
  beta: [keyword, optional, default 0.05]
  max_deals: [keyword, optional, default 5000]
  partner: [keyword, optional, default None]
  option: [keyword, optional, default None]
  old_option: [keyword, optional, default None]
  league: [keyword, optional, default None]
  out: [keyword, optional, default None]
  fresh: [keyword, optional, default False]
  players: [keyword, optional, default None]
  magazine: [keyword, optional, default None]
  discard: [keyword, optional, default None]
  turn_limit: [keyword, optional, default None]
  talk: [keyword, optional, default None]
  time: [keyword, optional, default None]
  margin: [keyword, optional, default None]
  startup: [keyword, optional, default None]
  seed: [keyword, optional, default None]
  concurrency: [keyword, optional, default None]
  affinity: [keyword, optional, default False]
  scheduler: [keyword, optional, default None]
  insecure: [keyword, optional, default False]
  sandbox: [keyword, optional, default False]
grabuge_arena.tune():
  bot: [position 1, keyword]
  param: [keyword, optional, default None]
  deals: [keyword, optional, default 1000]
  against: [keyword, optional, default None]
  option: [keyword, optional, default None]
  league: [keyword, optional, default None]
  out: [keyword, optional, default None]
  fresh: [keyword, optional, default False]
  players: [keyword, optional, default None]
  magazine: [keyword, optional, default None]
  discard: [keyword, optional, default None]
  turn_limit: [keyword, optional, default None]
  talk: [keyword, optional, default None]
  time: [keyword, optional, default None]
  margin: [keyword, optional, default None]
  startup: [keyword, optional, default None]
  seed: [keyword, optional, default None]
  concurrency: [keyword, optional, default None]
  affinity: [keyword, optional, default False]
  scheduler: [keyword, optional, default None]
  insecure: [keyword, optional, default False]
  sandbox: [keyword, optional, default False]
grabuge_bots.Bot: {}
grabuge_bots.Bot.author: {}
grabuge_bots.Bot.choose():
  request: [position 1, keyword]
grabuge_bots.Bot.game_over():
  end: [position 1, keyword]
grabuge_bots.Bot.name: {}
grabuge_bots.Bot.new_game():
  start: [position 1, keyword]
grabuge_bots.Bot.options: {}
grabuge_bots.GameOver: {}
grabuge_bots.GameOver():
  result: [position 1, keyword]
  reason: [position 2, keyword]
  magazines: [position 3, keyword]
grabuge_bots.GameOver.magazines: {}
grabuge_bots.GameOver.reason: {}
grabuge_bots.GameOver.result: {}
grabuge_bots.NewGame: {}
grabuge_bots.NewGame():
  rules: [position 1, keyword]
  seat: [position 2, keyword]
  dealer: [position 3, keyword]
  seed: [position 4, keyword]
grabuge_bots.NewGame.dealer: {}
grabuge_bots.NewGame.rules: {}
grabuge_bots.NewGame.seat: {}
grabuge_bots.NewGame.seed: {}
grabuge_bots.Option: {}
grabuge_bots.Option():
  name: [position 1, keyword]
  type: [position 2, keyword]
  default: [position 3, keyword]
  min: [position 4, keyword, optional, default None]
  max: [position 5, keyword, optional, default None]
  choices: [position 6, keyword, optional, default ()]
grabuge_bots.Option.check():
  name: [position 1, keyword]
  default: [position 2, keyword]
grabuge_bots.Option.choices: {}
grabuge_bots.Option.combo():
  name: [position 1, keyword]
  default: [position 2, keyword]
  '*': [position 3, optional]
grabuge_bots.Option.default: {}
grabuge_bots.Option.max: {}
grabuge_bots.Option.min: {}
grabuge_bots.Option.name: {}
grabuge_bots.Option.real():
  name: [position 1, keyword]
  default: [position 2, keyword]
  min: [position 3, keyword]
  max: [position 4, keyword]
grabuge_bots.Option.spin():
  name: [position 1, keyword]
  default: [position 2, keyword]
  min: [position 3, keyword]
  max: [position 4, keyword]
grabuge_bots.Option.string():
  name: [position 1, keyword]
  default: [position 2, keyword, optional, default '']
grabuge_bots.Option.type: {}
grabuge_bots.Outcome: {}
grabuge_bots.Outcome():
  kind: [position 1, keyword]
  hand: [position 2, keyword]
  centre: [position 3, keyword]
  piles: [position 4, keyword]
  stock: [position 5, keyword]
grabuge_bots.Outcome.centre: {}
grabuge_bots.Outcome.hand: {}
grabuge_bots.Outcome.kind: {}
grabuge_bots.Outcome.piles: {}
grabuge_bots.Outcome.stock: {}
grabuge_bots.Plan: {}
grabuge_bots.Plan():
  moves: [position 1, keyword]
  outcome: [position 2, keyword]
  value: [position 3, keyword]
  nodes: [position 4, keyword]
grabuge_bots.Plan.moves: {}
grabuge_bots.Plan.nodes: {}
grabuge_bots.Plan.outcome: {}
grabuge_bots.Plan.value: {}
grabuge_bots.Request: {}
grabuge_bots.Request.from_position():
  line: [position 1, keyword]
  rules: [position 2, keyword, optional, default None]
  options: [keyword, optional, default ()]
  seed: [keyword, optional, default 0]
  time: [keyword, optional, default 10000]
  inc: [keyword, optional, default 100]
grabuge_bots.Request.heard: {}
grabuge_bots.Request.inc: {}
grabuge_bots.Request.info():
  text: [position 1, keyword]
grabuge_bots.Request.legal: {}
grabuge_bots.Request.log: {}
grabuge_bots.Request.options: {}
grabuge_bots.Request.rng: {}
grabuge_bots.Request.rules: {}
grabuge_bots.Request.sample(): {}
grabuge_bots.Request.say():
  text: [position 1, keyword]
grabuge_bots.Request.time: {}
grabuge_bots.Request.view: {}
grabuge_bots.best_plans():
  request: [position 1, keyword]
  count: [position 2, keyword, optional, default 3]
  judge: [keyword, optional, default 'master']
  nodes: [keyword, optional, default 200]
grabuge_bots.play_game():
  bots: [position 1, keyword]
  rules: [position 2, keyword, optional, default None]
  seed: [position 3, keyword, optional, default 0]
  options: [keyword, optional, default ()]
  time: [keyword, optional, default 10000]
  inc: [keyword, optional, default 100]
grabuge_bots.rl.env():
  rules: [position 1, keyword, optional, default None]
  render_mode: [position 2, keyword, optional, default None]
grabuge_bots.rl.move_for():
  view: [position 1, keyword]
  action: [position 2, keyword]
grabuge_bots.rl.observe():
  view: [position 1, keyword]
  legal: [position 2, keyword]
grabuge_bots.rl.policy_bot():
  policy: [position 1, keyword]
grabuge_bots.serve():
  bot: [position 1, keyword]
grabuge_protocol.Game: {}
grabuge_protocol.Game():
  rules: [position 1, keyword]
  seed: [position 2, keyword]
grabuge_protocol.Game.apply():
  move: [position 1, keyword]
grabuge_protocol.Game.centre: {}
grabuge_protocol.Game.copy(): {}
grabuge_protocol.Game.dealer: {}
grabuge_protocol.Game.from_view():
  rules: [position 1, keyword]
  view: [position 2, keyword]
  hands: [keyword]
  magazines: [keyword]
  stock: [keyword]
  seed: [keyword, optional, default 0]
  moved: [keyword, optional, default False]
  spoke: [keyword, optional, default False]
grabuge_protocol.Game.hands: {}
grabuge_protocol.Game.idle: {}
grabuge_protocol.Game.legal_moves(): {}
grabuge_protocol.Game.log: {}
grabuge_protocol.Game.magazines: {}
grabuge_protocol.Game.phase: {}
grabuge_protocol.Game.piles: {}
grabuge_protocol.Game.result: {}
grabuge_protocol.Game.rules: {}
grabuge_protocol.Game.say(): {}
grabuge_protocol.Game.seat: {}
grabuge_protocol.Game.stock: {}
grabuge_protocol.Game.tables: {}
grabuge_protocol.Game.turn: {}
grabuge_protocol.Game.view():
  seat: [position 1, keyword, optional, default None]
grabuge_protocol.GrabugeError: {}
grabuge_protocol.GrabugeError subclasses Exception: {}
grabuge_protocol.IllegalMoveError: {}
grabuge_protocol.IllegalMoveError subclasses Exception: {}
grabuge_protocol.IllegalMoveError subclasses GrabugeError: {}
grabuge_protocol.Magazine: {}
grabuge_protocol.Magazine():
  top: [position 1, keyword]
  size: [position 2, keyword]
grabuge_protocol.Magazine.size: {}
grabuge_protocol.Magazine.top: {}
grabuge_protocol.Option: {}
grabuge_protocol.Option():
  name: [position 1, keyword]
  type: [position 2, keyword]
  default: [position 3, keyword]
  min: [position 4, keyword, optional, default None]
  max: [position 5, keyword, optional, default None]
  choices: [position 6, keyword, optional, default ()]
grabuge_protocol.Option.check():
  name: [position 1, keyword]
  default: [position 2, keyword]
grabuge_protocol.Option.choices: {}
grabuge_protocol.Option.combo():
  name: [position 1, keyword]
  default: [position 2, keyword]
  '*': [position 3, optional]
grabuge_protocol.Option.default: {}
grabuge_protocol.Option.max: {}
grabuge_protocol.Option.min: {}
grabuge_protocol.Option.name: {}
grabuge_protocol.Option.real():
  name: [position 1, keyword]
  default: [position 2, keyword]
  min: [position 3, keyword]
  max: [position 4, keyword]
grabuge_protocol.Option.spin():
  name: [position 1, keyword]
  default: [position 2, keyword]
  min: [position 3, keyword]
  max: [position 4, keyword]
grabuge_protocol.Option.string():
  name: [position 1, keyword]
  default: [position 2, keyword, optional, default '']
grabuge_protocol.Option.type: {}
grabuge_protocol.RANKS:
  value: ['''A23456789TJQK''']
grabuge_protocol.Result: {}
grabuge_protocol.Result():
  winner: [position 1, keyword]
  reason: [position 2, keyword]
  offender: [position 3, keyword]
  magazines: [position 4, keyword]
  turns: [position 5, keyword]
grabuge_protocol.Result.magazines: {}
grabuge_protocol.Result.offender: {}
grabuge_protocol.Result.reason: {}
grabuge_protocol.Result.turns: {}
grabuge_protocol.Result.winner: {}
grabuge_protocol.Rules: {}
grabuge_protocol.Rules():
  players: [position 1, keyword, optional, default 4]
  magazine: [position 2, keyword, optional, default 20]
  discard: [position 3, keyword, optional, default 'many']
  turn_limit: [position 4, keyword, optional, default 1000]
  talk: [position 5, keyword, optional, default 'penalty']
grabuge_protocol.Rules.check(): {}
grabuge_protocol.Rules.decks: {}
grabuge_protocol.Rules.discard: {}
grabuge_protocol.Rules.magazine: {}
grabuge_protocol.Rules.players: {}
grabuge_protocol.Rules.talk: {}
grabuge_protocol.Rules.turn_limit: {}
grabuge_protocol.View: {}
grabuge_protocol.View():
  seat: [position 1, keyword]
  turn: [position 2, keyword]
  phase: [position 3, keyword]
  hand: [position 4, keyword]
  centre: [position 5, keyword]
  magazines: [position 6, keyword]
  tables: [position 7, keyword]
  hands: [position 8, keyword]
  stock: [position 9, keyword]
  idle: [position 10, keyword]
grabuge_protocol.View.centre: {}
grabuge_protocol.View.hand: {}
grabuge_protocol.View.hands: {}
grabuge_protocol.View.idle: {}
grabuge_protocol.View.magazines: {}
grabuge_protocol.View.phase: {}
grabuge_protocol.View.players: {}
grabuge_protocol.View.seat: {}
grabuge_protocol.View.stock: {}
grabuge_protocol.View.tables: {}
grabuge_protocol.View.team: {}
grabuge_protocol.View.turn: {}
grabuge_protocol.parse_position():
  line: [position 1, keyword]
grabuge_protocol.read_record():
  text: [position 1, keyword]
  source: [position 2, keyword, optional, default 'record']
python -m grabuge_bots.training:
  argument 1: [takes a value]
  --bot: [optional, takes a value, choice expert, choice master, default expert]
  --seed: [optional, takes a value, default 1]
  --generations: [optional, takes a value, default 45]
  --games: [optional, takes a value, default 500]
  --concurrency: [optional, takes a value]
  -h: [optional, switch]
  --help: [optional, switch]
