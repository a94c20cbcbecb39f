"""What the analysis claims, found by trying every legal move of the real game."""


def _lines(game, known):
    """Each game that plays of known cards lead to, with whether the mover has drawn on the way."""
    stack, seen = [(game, known, False)], set()
    while stack:
        game, known, drew = stack.pop()
        key = known, game.centre, tuple(game.piles), game.phase, tuple(game.magazines), drew
        if key in seen:
            continue
        seen.add(key)
        yield game, drew
        for move in game.legal_moves():
            from_hand = move[0] in "hp"
            if move[0] == "t" or move == "decline" or (from_hand and move[1] in known):
                after = game.copy()
                draws = after.apply(move)
                stack.append((after, known.replace(move[1], "", from_hand), drew or draws))


def has_route(game, known=None):
    """Whether the mover can play its magazine card with these cards of its hand, or with all."""
    known = game.hands[game.seat] if known is None else known
    return any("m" in each.legal_moves() for each, _ in _lines(game, known))


def has_safe_stop(game):
    """Whether the mover can end its turn, seeing no new card, and leave no route from the piles."""
    for each, drew in _lines(game, game.hands[game.seat]):
        if each.phase == "play" and not drew:
            ended = each.copy()
            while ended.turn == game.turn and not ended.result:
                ended.apply(ended.legal_moves()[-1])
            if not has_route(ended, known=""):
                return True
    return False
