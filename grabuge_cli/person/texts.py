"""What `help` and `rules` print."""

from grabuge_protocol import Rules

HELP = """\
Moves. Several may share a line, in any letter case. T or 10 is the ten.
  m         play your team's magazine card to the centre
  h7, or 7  play a seven from your hand to the centre
  t2b       play the top of seat 2's pile b: yours or a partner's
  d7a       discard a seven onto your pile a
  end       end your turn, once you have discarded
  p7        after a foul, put a seven on the opponents' magazine; or decline
Commands
  hint      what a bot would do in your seat, and why. Enter then plays it
  undo      take back a move, unless it showed a new card or ended your turn
  rules     how the game is played
  table     draw the table again
  quit      leave, which forfeits the game"""


def rules_text(rules: Rules) -> str:
    """The rules in brief, as they are at this table."""
    partners = rules.players > 2
    discard = "one card, which ends your turn" if rules.discard == "one" else "one card or more"
    foul = "loses the game" if rules.talk == "forfeit" else "costs a card on the team's magazine"
    lines = [
        f"Even seats play odd seats. Each team has a magazine of {rules.magazine}, with its top",
        "card face up. The first team to play its whole magazine wins.",
        "",
        "The ranks are A 2 3 4 5 6 7 8 9 T J Q K, and suits don't count. In the centre",
        "an ace starts a pile, and any other card goes on the rank below it. A pile",
        "that reaches its king is shuffled and goes under the stock.",
        "",
        "In your turn:",
        "  1. Play as many cards to the centre as you like: from your hand, from your",
        f"     magazine, or from the top of your table piles{' or those of a partner' * partners}.",
        f"  2. Discard {discard}. Any card fits any of your four",
        "     piles. After a discard you can't play to the centre in that turn.",
        "",
        "Only an empty hand is refilled, with five cards. Empty it into the centre and",
        "your turn goes on with the new ones. With no hand and no stock, you may pass.",
        "If a whole round moves no card, the centre and the piles become a new stock.",
        f"After turn {rules.turn_limit}, the shorter magazine wins.",
        *([f"Partners may not confer: that {foul}."] if partners else []),
        "",
        "Advice: get through your hand quickly, build your piles downward (9, 8, 7),",
        "and don't bring the centre up to the opponents' magazine card.",
    ]
    return "\n".join(lines)
