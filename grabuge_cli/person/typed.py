"""Moves as a person types them."""

import re

from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted

_RANK = r"(?:10|[1-9atjqk])"
_MOVE = re.compile(
    rf"(?:d ?{_RANK} ?[a-d]|t ?[0-9] ?[a-d]|[hp] ?{_RANK}|decline|end|[me]|{_RANK})(?: |$)"
)
_ADVICE = {
    rf"d ?{_RANK}|{_RANK}[a-d]": "A discard names a card and a pile, as in d7a",
    r"t ?[0-9]|t[a-d]": "A table move names a seat and a pile, as in t2b",
    rf"m{_RANK}": "The magazine's card is played by m alone",
}


def parse_moves(line: str) -> list[str]:
    """The wire's moves for a line in any letter case, where a bare card is one from the hand."""
    text = " ".join(line.lower().replace(",", " ").split())
    moves = []
    while text:
        if not (match := _MOVE.match(text)):
            word = text.split()[0]
            fitting = (advice for form, advice in _ADVICE.items() if re.match(f"({form})\\b", text))
            advice = next(fitting, "Moves look like m, h7, t2b, d7a or end")
            raise GrabugeError(f"{quoted(word, 20)} is not a move. {advice}; or type help")
        moves.append(_spelt(match[0].replace(" ", "")))
        text = text[match.end() :]
    return moves


def _spelt(word: str) -> str:
    if word in ("m", "e", "end", "decline"):
        return "end" if word == "e" else word
    if re.fullmatch(_RANK, word):
        word = f"h{word}"
    if word[0] == "t":
        return word
    word = word.replace("10", "t").replace("1", "a")
    return word[0] + word[1].upper() + word[2:]
