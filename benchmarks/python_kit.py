"""What the Python kit costs: a request, a sample and a game in one process.

Run `python -m benchmarks.python_kit`.
"""

import os
import resource
import subprocess
import sys
import time
from statistics import median

from grabuge_bots import Request, play_game
from grabuge_bots.builtin import load_builtin
from grabuge_protocol import Game, Rules
from grabuge_protocol.wire.messages import format_opening
from grabuge_protocol.wire.session import Session

REQUESTS = 40_000
RANDOM_BOT = [sys.executable, "-m", "grabuge_bots.builtin", "random"]
BARE_LOOP = [
    sys.executable,
    "-c",
    "import os\nwhile os.read(0, 65536): os.write(1, b'bestmove 1 m\\n')",
]


def one_seats_messages() -> list[bytes]:
    """What seat 0 is sent in four-player games, each message being one that gets one answer."""
    messages: list[bytes] = []
    while len(messages) < REQUESTS:
        game = Game(Rules(), len(messages))
        session = Session(game)
        messages.append(format_opening(game, 0, 1))
        while not game.result:
            request = session.request(10_000)
            if game.seat == 0:
                messages.append(request)
            session.play(game.legal_moves()[:1])
    return messages


def cpu_to_answer(command: list[str], messages: list[bytes]) -> float:
    """The CPU seconds that a process takes in all, when it is sent one message at a time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        for message in messages:
            os.write(process.stdin.fileno(), message)
            os.read(process.stdout.fileno(), 4096)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def request_cost(command: list[str], messages: list[bytes]) -> float:
    """CPU microseconds for a request, start-up left out."""
    spent = cpu_to_answer(command, messages) - cpu_to_answer(command, [])
    return spent / len(messages) * 1e6


def sample_costs() -> tuple[float, float]:
    """CPU microseconds for a request's first sample, and for each later one."""
    greedy = load_builtin("greedy")
    firsts, laters = [], []

    def choose(request: Request) -> str | list[str]:
        start = time.process_time()
        request.sample()
        middle = time.process_time()
        for _ in range(10):
            request.sample()
        firsts.append(middle - start)
        laters.append((time.process_time() - middle) / 10)
        moves = greedy.choose(request)
        return moves if isinstance(moves, str) else list(moves)

    for seed in range(10):
        play_game([choose, "greedy"], Rules(), seed)
    return sum(firsts) / len(firsts) * 1e6, sum(laters) / len(laters) * 1e6


def games_a_second() -> float:
    """Four-player games of `greedy` in one process, for a second of CPU."""
    start = time.process_time()
    for seed in range(300):
        play_game(["greedy", "greedy"], Rules(), seed)
    return 300 / (time.process_time() - start)


def main() -> None:
    """Print each figure."""
    if hasattr(os, "sched_setaffinity"):  # Waking a process on another core would drown the rest.
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    messages = one_seats_messages()
    kit = median(request_cost(RANDOM_BOT, messages) for _ in range(3))
    bare = median(request_cost(BARE_LOOP, messages) for _ in range(3))
    print(f"a request to random: {kit:.1f} µs, {kit / bare:.1f} times a bare read and write")
    print("a request's first sample: {:.0f} µs; each later one: {:.0f} µs".format(*sample_costs()))
    print(f"play_game between greedy bots: {games_a_second():.0f} games a second")


if __name__ == "__main__":
    main()
