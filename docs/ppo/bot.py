"""The network that train.py trains, and the bot that plays it. The bot needs only NumPy."""

from pathlib import Path
from typing import Any

import numpy as np

from grabuge_bots import rl, serve

WEIGHTS = Path(__file__).with_name("weights.npz")
WIDTH = 24  # hidden units for each rank
SHAPES = {
    "cards": (8, 25, WIDTH),
    "ranks": (13, WIDTH),
    "counts": (9, WIDTH),
    "out": (WIDTH, 7),
    "fit": (4, 25),
}
GAPS = np.arange(13) - np.arange(13)[:, None] + 12  # from each rank to each other: 0 to 24


def by_gap(weights: Any) -> Any:
    """A matrix from groups of 13 ranks to 13 ranks, in which only the gap between ranks matters.

    So what is learned about a 5 on a 6 holds for a 9 on a 10. This is a convolution.
    """
    return weights[:, GAPS].reshape(13 * len(weights), -1)


def network(weights: Any, seen: Any, arrays: Any = np) -> Any:
    """For each observation, a score for each of the 97 actions, and then the position's value.

    `arrays` is NumPy or PyTorch. Any table size will do, since each team's piles are added up.
    """
    n = len(seen)
    piles = seen[:, 60:].reshape(n, -1, 209)[:, :, 1:].reshape(n, -1, 4, 52)
    ours, their_tops = piles[:, 0::2].reshape(n, -1, 52), piles[:, 1::2, :, 13:26]
    cards = arrays.concatenate([seen[:, :52], ours[:, :, 13:].sum(1), their_tops.sum((1, 2))], 1)
    hidden = (cards @ by_gap(weights["cards"])).reshape(n, 13, WIDTH) + weights["ranks"]
    hidden = (hidden + (seen[:, 52:61] @ weights["counts"])[:, None]).clip(min=0)

    # Each rank has seven scores: on top of a pile, second in a pile, played from the hand and
    # discarded, and its shares of `m`, `end` and the value.
    scores = (hidden @ weights["out"]).swapaxes(1, 2)
    table = (ours[:, :, 13:39] * scores[:, :2].reshape(n, 1, 26)).sum(2)
    discards = scores[:, 3, :, None] + (ours[:, :4] @ by_gap(weights["fit"])).swapaxes(1, 2)
    magazine, end, value = (scores[:, i].sum(1)[:, None] / 4 for i in (4, 5, 6))
    zeros = 0 * seen[:, :16]
    absent_partners, penalties = zeros[:, table.shape[1] :], zeros[:, :14]
    plays = [magazine, scores[:, 2], table, absent_partners]
    return arrays.concatenate([*plays, discards.reshape(n, 52), end, penalties, value], 1)


def best_actions(weights: Any, seen: Any, masks: Any) -> Any:
    """The legal action with the highest score, for each observation."""
    return np.where(masks, network(weights, seen)[:, :97], -np.inf).argmax(1)


if __name__ == "__main__":
    trained = dict(np.load(WEIGHTS))

    def policy(seen: dict[str, Any]) -> int:
        return int(best_actions(trained, seen["observation"][None], seen["action_mask"])[0])

    serve(rl.policy_bot(policy))
