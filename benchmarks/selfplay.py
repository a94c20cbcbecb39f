"""How much faster is compiled self-play? Prints the table of speeds in docs/training.md.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.selfplay

The plain and the compiled code play the same deals with the same search and network, in turns.
"""

import time

from grabuge_bots import play_game
from grabuge_bots.builtin.searching import IMPATIENCE, shipped_network
from grabuge_bots.training.compiled import CompiledGame, Engine, Player
from grabuge_protocol import Game, Rules

DEALS = 30
NODES = 30


def main() -> None:
    """Print the CPU time of a turn, since the two shuffle otherwise and their games differ."""
    print("| bot | plain, a turn | compiled, a turn | ratio |\n| --- | --- | --- | --- |")
    engine, rules = Engine(), Rules(4)
    for name, impatience in IMPATIENCE.items():
        player = Player(shipped_network(name), NODES, impatience)
        plain = compiled = plain_turns = compiled_turns = 0.0
        for seed in range(DEALS):
            began = time.process_time()
            options = [{"Nodes": NODES}] * 2
            plain_turns += play_game([name] * 2, rules, seed, options=options, time=10**9).turns
            between = time.process_time()
            game = CompiledGame.copy_of(Game(rules, seed), seed)
            engine.play_out(game, player, player)
            compiled_turns += game.turn
            plain += between - began
            compiled += time.process_time() - between
        plain, compiled = 1000 * plain / plain_turns, 1000 * compiled / compiled_turns
        print(f"| `{name}` | {plain:.1f} ms | {compiled:.2f} ms | {plain / compiled:.0f} |")


if __name__ == "__main__":
    main()
