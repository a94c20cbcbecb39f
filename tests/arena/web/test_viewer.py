"""The page of one game, in a real browser."""

import re

import pytest

from grabuge_arena.analysis.review import review_game
from grabuge_arena.web.replays import replay_page
from grabuge_bots.core.luck import game_luck
from grabuge_protocol import Game
from grabuge_protocol.record.reader import read_record
from grabuge_protocol.record.replay import steps
from grabuge_protocol.wire.replies import Replies
from tests.arena.web.browsing import READ_TABLE, needs_chromium, table_of
from tests.arena.web.moody import MARKUP
from tests.arena.web.stores import RECORDS
from tests.programs import command

pytestmark = needs_chromium

PRESS_FORWARD = f"""(count) => Array.from({{ length: count }}, () => {{
  document.getElementById("forward").click();
  const moved = document.querySelector(".moved");
  const lies = moved?.closest(".pile, .centre, .stock, .magazine").classList[0];
  return [({READ_TABLE})(), moved ? [moved.textContent.replace("10", "T"), lies] : null];
}})"""


def golden(name):
    return read_record((RECORDS / f"{name}.txt").read_bytes())


@pytest.fixture
def watch(visit, tmp_path):
    def open_record(record, link="", **settings):
        path = tmp_path / "game.html"
        path.write_bytes(replay_page(record))
        return visit(path, link, **settings)

    return open_record


def move_shown(page):
    return int(page.input_value("#scrub"))


def noted_moves(moments):
    return {x.move + n for x in moments for n in (0, len(x.route and x.played))}


def highlight_of(step):
    if step.move in ("", "end", "decline"):
        return None
    if step.move[0] in "dp":
        return [step.move[1], "pile" if step.move[0] == "d" else "magazine"]
    card = next(event for event in step.events if "say" not in event)[-1]
    won = step.game.result is not None
    return [card, "stock" if card == "K" and not won else "centre"]


@pytest.mark.parametrize(
    "name", ["two-players", "eight-players", "penalties", "gathers", "draw", "talk", "crash"]
)
def test_every_move_draws_the_table_that_the_rules_give(watch, name):
    record = golden(name)
    page = watch(record, "move=0", reduced_motion="reduce")
    deal = table_of(Game(record.rules, record.seed))
    assert page.evaluate(READ_TABLE) == deal
    noted = noted_moves(review_game(record).moments)
    wanted = [
        [table_of(step.game), None if number in noted else highlight_of(step)]
        for number, step in enumerate(steps(record), 1)
    ]
    page.evaluate("document.body.hidden = true")  # to save laying out each frame
    assert page.evaluate(PRESS_FORWARD, len(wanted)) == wanted
    page.evaluate("document.body.hidden = false")
    winner = record.result.winner
    assert ("A draw" if winner is None else f"Team {winner}") in page.inner_text(".ending")
    page.click("#first")
    assert page.evaluate(READ_TABLE) == deal


def test_keys_step_by_move_and_by_turn(watch):
    record = golden("two-players")
    turns = [step.reply.turn for step in steps(record)]
    first, second = turns.index(2), turns.index(3)
    page = watch(record)
    for key, move in [
        ("ArrowLeft", 0),
        ("Shift+ArrowRight", first),
        ("Shift+ArrowRight", second),
        ("ArrowRight", second + 1),
        ("Shift+ArrowLeft", second),
        ("Shift+ArrowLeft", first),
        ("End", len(turns)),
        ("ArrowRight", len(turns)),
        ("ArrowLeft", len(turns) - 1),
        ("Home", 0),
    ]:
        page.keyboard.press(key)
        assert (key, move_shown(page)) == (key, move)


def test_play_runs_to_the_end_and_stops(watch):
    record = golden("two-players")
    last = len(list(steps(record)))
    page = watch(record, f"move={last - 3}")
    page.select_option("#speed", "6×")  # noqa: RUF001
    page.keyboard.press("Space")
    page.wait_for_selector(".ending")
    assert move_shown(page) == last
    assert page.get_attribute("#play", "aria-label") == "Play"


def test_scrubbing_moves_the_table_and_the_link(watch):
    record = golden("two-players")
    page = watch(record)
    page.fill("#scrub", "9")
    assert page.evaluate(READ_TABLE) == table_of(list(steps(record))[8].game)
    page.wait_for_url("**/*move=9")
    page.reload()
    page.wait_for_selector("#viewer")
    assert move_shown(page) == 9


def test_a_seats_view_hides_all_that_the_others_knew(watch):
    record = golden("illegal")
    notes = Replies(
        reply._replace(info=(f"thought of seat {reply.seat}",)) for reply in record.replies
    )
    offender = record.result.offender
    other = (offender + 1) % record.rules.players
    end = list(steps(record))[-1].game
    page = watch(record._replace(replies=notes), "move=99999")
    assert f"thought of seat {offender}" in page.inner_text("#log")
    assert record.cause in page.inner_text("#log")
    page.select_option("#view", str(other))
    assert page.evaluate(READ_TABLE) == table_of(end, other)
    shown = page.inner_html("#viewer")
    assert f"thought of seat {offender}" not in shown
    assert "Legal" not in shown
    assert shown.count('hidden">') >= record.rules.players - 1  # to a screen reader too
    page.select_option("#view", str(offender))
    assert f"thought of seat {offender}" in page.inner_text("#log")
    assert f"thought of seat {other}" not in page.inner_text("#log")


def test_v_goes_round_the_seats_and_back_to_all_hands(watch):
    page = watch(golden("two-players"))
    for view in ("0", "1", ""):
        page.keyboard.press("v")
        assert page.input_value("#view") == view


@pytest.mark.parametrize("link", ["move=-4&seat=9", "move=x&seat=-1", "move=%&seat="])
def test_a_bad_link_opens_the_deal(watch, link):
    record = golden("two-players")
    assert watch(record, link).evaluate(READ_TABLE) == table_of(Game(record.rules, record.seed))


def test_markup_in_a_record_stays_text(watch):
    record = golden("talk")
    text = f"<!--<script>{MARKUP}"
    last = record.replies.last()._replace(info=(text,), say=text)
    seats = tuple(seat._replace(name=text) for seat in record.seats)
    replies = Replies([*list(record.replies)[:-1], last])
    page = watch(record._replace(id=text, seats=seats, replies=replies, cause=text), "move=99999")
    for selector in (".side", ".plate", "#game-id", ".info", ".said", ".cause"):
        assert text in page.locator(selector).first.text_content()
    assert text in page.title()
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("name", ["two-players", "penalties", "gathers", "eight-players"])
def test_every_card_stays_within_its_seat_at_any_width(watch, name):
    page = watch(golden(name), "move=12")
    for width in (320, 390, 700, 800, 1041, 1280):
        page.set_viewport_size({"width": width, "height": 900})
        spilt = page.evaluate("""() => [...document.querySelectorAll(".seat .card")].filter((x) => {
          const [card, seat] = [x, x.closest(".seat")].map((node) => node.getBoundingClientRect());
          return card.left < seat.left || card.right > seat.right || card.bottom > seat.bottom;
        }).length""")
        assert (spilt, page.evaluate("document.documentElement.scrollWidth")) == (0, width)


def test_moments_are_marked_told_and_kept_from_other_seats_views(watch):
    record = golden("penalties")
    moments = review_game(record).moments
    assert len({moment.seat for moment in moments}) > 1
    page = watch(record)
    marks = "() => [...document.querySelectorAll('#marks .mark')].map((x) => +x.dataset.move)"
    assert page.evaluate(marks) == [moment.move for moment in moments]

    moves = sorted(noted_moves(moments) - {0})
    for key, move in ("m", moves[0]), ("m", moves[1]), ("Shift+M", moves[0]):
        page.keyboard.press(key)
        assert move_shown(page) == move
    last = moments[-1]
    page.locator("#marks .mark").last.click()
    assert move_shown(page) == last.move
    assert page.locator(".moment li code").all_inner_texts()[: len(last.instead)] == [*last.instead]

    other = next(moment.seat for moment in moments if moment.seat != last.seat)
    page.select_option("#view", str(other))
    assert page.evaluate(marks) == [moment.move for moment in moments if moment.seat == other]
    assert all(f"seat {other}," in text for text in page.locator(".moment").all_inner_texts())


STEPS = """() => [...document.querySelectorAll("[data-step]")]
  .sort((a, b) => a.dataset.step - b.dataset.step).map((x) => x.dataset.card)"""


def cards_of(game, line):
    """The card that each move of a line takes."""
    game = game.copy()
    for move in line:
        game.log.clear()
        game.apply(move)
        if move not in ("end", "decline"):
            yield move[1] if move[0] in "dp" else game.log[0][-1]


def test_a_moment_shows_its_line_and_any_route_that_was_left_on_the_table(watch):
    record = golden("penalties")
    games = [Game(record.rules, record.seed), *(step.game for step in steps(record))]
    moments = review_game(record).moments
    left = next(x for x in moments if x.route and games[x.move + len(x.played)].phase == "play")
    page = watch(record, f"seat={left.seat}")
    for move, line in [
        (left.move, left.instead),
        (left.move + len(left.played), left.route),
    ]:
        page.fill("#scrub", str(move))
        assert page.evaluate(STEPS) == list(cards_of(games[move], line))
        assert page.get_attribute(".moving", "aria-label") == f"Seat {games[move].seat}"
    assert "from the magazine" in page.locator(".moment li").last.inner_text()


def test_a_stranger_is_told_the_aim_the_codes_and_what_a_king_and_a_draw_do(watch):
    record = golden("two-players")
    page = watch(record)
    assert "The first team to play all of it wins" in page.inner_text("#log")
    assert page.locator("#guide dt").all_inner_texts()[:4] == ["h7", "m", "t2b", "d7a"]
    for event, words in ("hK", "completes the pile"), ("draw5", "draws 5 cards"):
        found = (n for n, x in enumerate(steps(record), 1) if f"{x.reply.seat}:{event}" in x.events)
        page.fill("#scrub", str(next(found)))
        assert words in page.inner_text(".now")


@pytest.mark.parametrize("width", [390, 1366])
def test_hands_piles_and_teams_are_labelled_in_words(watch, width):
    page = watch(golden("eight-players"), "move=40", width=width)
    labels = page.eval_on_selector_all(
        ".seat7 :is(.hand, .piles, .pile)",
        "nodes => nodes.map((x) => getComputedStyle(x, '::before').content).join(' ')",
    )
    assert "hand" in labels
    assert "pile" in labels
    assert page.locator(".plate .team").all_inner_texts() == ["team 0", "team 1"] * 4


def six_seats():
    text = command("grabuge", "game", "greedy", "book", "--players", "6", "--record", "-").stdout
    return read_record(text.encode())


# The labels that are wider than the step from one pile to the next.
CROWDED = """() => [...document.querySelectorAll(".pile:has(+ .pile)")].filter((pile) => {
  const style = getComputedStyle(pile, "::before");
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = `${style.fontSize} ${style.fontFamily}`;
  const step = pile.nextSibling.offsetLeft - pile.offsetLeft;
  return pen.measureText(JSON.parse(style.content)).width > step;
}).length"""


def test_no_label_runs_into_the_next_and_no_name_crowds_out_a_short_one(watch):
    record = six_seats()
    seats = (x._replace(name="ann" if n % 2 else "long" * 25) for n, x in enumerate(record.seats))
    page = watch(record._replace(seats=tuple(seats)))
    for width in (390, 700, 1024, 1366):
        page.set_viewport_size({"width": width, "height": 700})
        cut = page.eval_on_selector("#sides .team1", "x => x.scrollWidth > x.clientWidth")
        assert (width, page.evaluate(CROWDED), cut) == (width, 0, False)


def test_the_chance_of_winning_and_the_luck_are_shown_but_not_to_a_seat(watch):
    record = golden("two-players")
    luck = game_luck(record, quick=True)
    move, chance = luck.chances[len(luck.chances) // 2]
    page = watch(record, f"move={move}")
    assert page.inner_text("#chance0") == f"{round(100 * chance)}%"
    told = re.findall(r"(.\d+) for", page.inner_text("#owed").replace("\u2212", "-"))
    assert list(map(int, told)) == [round(100 * share) for share in luck.teams]
    page.keyboard.press("End")
    assert page.inner_text(f"#chance{record.result.winner}") == "100%"
    page.keyboard.press("v")
    assert "chance" not in page.inner_text("#viewer")
