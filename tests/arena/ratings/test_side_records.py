from grabuge_arena.results.standings import compute_standings
from tests.arena.ratings.leagues import match


def test_four_bots_have_records_and_best_partners_though_no_effects():
    games = match("ab", "cd", WW=4, WD=1) + match("ac", "bd", WW=3, LL=2) + match("ad", "bc", WL=5)
    games[0] = games[0]._replace(offender=1 - games[0].winner)
    standings = compute_standings("abcd", games)
    assert [("".join(side), *score) for side, score in standings.side_records.items()] == [
        ("ab", 9, 1, 0),
        ("ac", 6, 0, 4),
        ("ad", 5, 0, 5),
        ("bc", 5, 0, 5),
        ("bd", 4, 0, 6),
        ("cd", 0, 1, 9),
    ]
    best = {name: each.partners for name, each in standings.best_partners.items()}
    assert best == {"a": ("b",), "b": ("a",), "c": ("a",), "d": ("a",)}
    assert standings.best_partnership == "Best partnership: a + b, with 95.0% (9-1-0)."
    assert standings.best_partner is None  # Luck could explain a's lead.
    sentence = compute_standings("abcd", games * 20).best_partner
    assert "is a:" in sentence
    assert "3 of the other 3" in sentence


def test_a_best_partnership_that_others_equal_says_so():
    games = match("ab", "cd", WW=2) + match("ac", "bd", WW=2) + match("ad", "bc", WL=2)
    assert compute_standings("abcd", games).best_partnership.endswith("level with 1 more.")


def test_on_larger_sides_a_pair_has_the_games_of_all_its_sides_and_ties_are_kept():
    games = match("abc", "def", WW=2) + match("abd", "cef", WL=2) + match("acd", "bef", WL=2)
    standings = compute_standings("abcdef", games)
    assert standings.best_partners["a"] == (("b", "c"), (6, 0, 2))


def test_fixed_partnerships_have_records_and_no_best_partner():
    standings = compute_standings("abcd", match("ab", "cd", WW=2))
    assert list(standings.side_records.values()) == [(4, 0, 0), (0, 0, 4)]
    assert standings.best_partners == {}
    assert standings.best_partner is None
    assert compute_standings("ab", match("aa", "bb", WW=2)).side_records == {}
