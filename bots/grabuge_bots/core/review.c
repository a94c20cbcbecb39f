/* One game, turn by turn: what each seat did, and the moments at which it had another line.
   docs/analysis.md defines what is counted, and review.py is the only caller. */
#include <stdio.h>

#include "routes.h"
#include "script.h"

typedef struct {
    int turns, magazine_cards, routes, routes_missed, winning_routes, wins_missed, routes_left;
    int cards_kept, new_hands, turns_undecided;
} Counts;

enum { WIN_MISSED, ROUTE_MISSED, ROUTE_LEFT };

typedef struct {
    Game game;   /* as it stood */
    int made;    /* how many of the turn's moves came before it */
    int stretch; /* how many draws came before it */
} Request;

typedef struct {
    Game game;
    int seat, first_move;
    LIST(Move) moves;       /* of this turn */
    LIST(Request) requests; /* from the turn's last magazine card to its first discard */
    int stretch, new_hands, kept;
    int nodes[MOST_SEATS][2]; /* what is left of each seat's allowance for its two searches */
    LIST(char) text;
} Review;

static const char NO_MEMORY[] = "the review ran out of memory";

static void add_move(Line *line, Move move) { line->moves[line->length++] = move; }

static void put_first(Line *line, Move move) {
    memmove(line->moves + 1, line->moves, line->length++ * sizeof move);
    line->moves[0] = move;
}

static Answer mover_table_route(const Game *game, int *nodes, Line *line) {
    return find_route(&game->view, game->view.seat % 2, 0, nodes, line);
}

/* The two lines that a request may have had */

typedef Answer Finder(const Review *review, const Game *game, int *nodes, Line *line);

static Answer route(const Review *review, const Game *game, int *nodes, Line *line) {
    Answer answer = find_route(&game->view, review->seat % 2, game->view.hand, nodes, line);
    if (answer == FOUND && game->view.phase == PHASE_PENALTY) put_first(line, (Move){.kind = MOVE_DECLINE});
    return answer;
}

/* After the plays, the seat's own discards as far as it still holds the cards, or else any one. */
static void add_ending(const Review *review, Game game, Line *line) {
    for (int i = 0; i < line->length; i++) game_apply(&game, line->moves[i]);
    for (const Move *move = review->moves.items; move < review->moves.items + review->moves.count; move++)
        if (move->kind == MOVE_DISCARD && hand_copies(game.view.hand, move->rank)) {
            add_move(line, *move);
            if (game_apply(&game, *move)) return;
        }
    if (game.view.phase == PHASE_PLAY && game.view.hand) {
        Move move = {.kind = MOVE_DISCARD, .rank = highest_rank(hand_ranks(game.view.hand))};
        const Cards *piles = &game.view.piles[SEAT_PILES * review->seat];
        for (int i = 1; i < SEAT_PILES; i++) move.pile = piles[i].size < piles[move.pile].size ? i : move.pile;
        add_move(line, move);
        if (game_apply(&game, move)) return;
    }
    add_move(line, (Move){.kind = MOVE_END});
}

/* One reply that ends the turn at a safe stop. */
static Answer safe_turn(const Review *review, const Game *game, int *nodes, Line *line) {
    Answer answer = NO_LINE;
    if (game->view.phase == PHASE_PENALTY) {
        Move choices[MOST_LEGAL];
        for (int i = 0, count = view_legal(&game->view, choices); i < count && !answer; i++) {
            Game chosen = *game;
            if (!game_apply(&chosen, choices[i]) && (answer = safe_turn(review, &chosen, nodes, line)) == FOUND)
                put_first(line, choices[i]);
        }
        return answer;
    }
    if (!game->view.hand) { /* A pass may have the table gathered, which no play does. */
        Game passed = *game;
        game_apply(&passed, (Move){.kind = MOVE_END});
        if ((answer = mover_table_route(&passed, nodes, line)) == UNDECIDED) return UNDECIDED;
        if (answer == NO_LINE) return line->length = 0, add_move(line, (Move){.kind = MOVE_END}), FOUND;
    }
    if ((answer = find_safe_stop(&game->view, nodes, line)) == FOUND) add_ending(review, *game, line);
    return answer;
}

/* Moments */

typedef struct {
    int kind;
    const Request *request;
    Line instead, left; /* `left` is the route of a ROUTE_LEFT */
} Moment;

/* The last request of a stretch that has a line. With no new card, a lost line never returns. */
static Answer last_chance(const Review *review, int stretch, Finder *find, int *nodes, Moment *moment) {
    Answer found = NO_LINE;
    Line line;
    for (int i = 0; i < review->requests.count; i++) {
        const Request *request = &review->requests.items[i];
        if (request->stretch != stretch) continue;
        Answer answer = find(review, &request->game, nodes, &line);
        if (answer != FOUND) return answer == UNDECIDED ? UNDECIDED : found;
        found = FOUND, moment->request = request, moment->instead = line;
    }
    return found;
}

/* A route to the card that was still on the magazine when the turn ended. */
static Answer missed_route(const Review *review, int *nodes, Moment *moment) {
    Answer answer = NO_LINE;
    for (int stretch = review->stretch; stretch >= 0 && !answer; stretch--)
        answer = last_chance(review, stretch, route, nodes, moment);
    moment->kind = review->game.magazines[review->seat % 2].size == 1 ? WIN_MISSED : ROUTE_MISSED;
    moment->left.length = 0;
    return answer;
}

/* A safe stop, where the turn ended without one. It gives up no magazine card and no draw. */
static Answer left_route(const Review *review, int *nodes, Moment *moment) {
    Answer theirs = review->game.ending ? NO_LINE : mover_table_route(&review->game, nodes, &moment->left);
    moment->kind = ROUTE_LEFT;
    return theirs == FOUND ? last_chance(review, review->stretch, safe_turn, nodes, moment) : theirs;
}

static char *write_moves(const Move *moves, int count, char *text) {
    *text++ = ';';
    while (count--) text = move_text(*moves++, text), *text++ = ' ';
    return text;
}

static bool write_moment(Review *review, const Moment *moment) {
    if (!RESERVE(review->text, 2 * POSITION_TEXT + MOVE_TEXT * (review->moves.count + 2 * MOST_MOVES)))
        return false;
    int made = moment->request->made;
    char *text = review->text.items + review->text.count;
    text += sprintf(text, "%d;%d;%d;", moment->kind, review->first_move + made, review->seat);
    text = view_text(&moment->request->game.view, text);
    text = write_moves(review->moves.items + made, review->moves.count - made, text);
    text = write_moves(moment->instead.moves, moment->instead.length, text);
    text = write_moves(moment->left.moves, moment->left.length, text);
    strcpy(text, "\n");
    review->text.count = (int)(text + 1 - review->text.items);
    return true;
}

/* Count the turn that was just played, and write its moments. One that is `cut` short has none. */
static bool review_turn(Review *review, bool cut, int nodes_a_turn, Counts *counts) {
    counts->turns++, counts->new_hands += review->new_hands;
    for (int i = 0; i < review->moves.count; i++)
        if (review->moves.items[i].kind == MOVE_MAGAZINE) counts->magazine_cards++, counts->routes++;
    counts->winning_routes += !review->game.magazines[review->seat % 2].size;
    if (cut) return true;
    counts->cards_kept += review->kept;
    bool undecided = false;
    for (int search = 0; search < 2; search++) {
        Moment moment;
        int *nodes = &review->nodes[review->seat][search];
        *nodes = MIN(*nodes + nodes_a_turn, INT32_MAX / 2);
        Answer answer = (search ? left_route : missed_route)(review, nodes, &moment);
        undecided |= answer == UNDECIDED;
        if (answer != FOUND) continue;
        if (moment.kind == ROUTE_LEFT) counts->routes_left++;
        else counts->routes++, counts->routes_missed++;
        if (moment.kind == WIN_MISSED) counts->winning_routes++, counts->wins_missed++;
        if (!write_moment(review, &moment)) return false;
    }
    counts->turns_undecided += undecided;
    return true;
}

/* Replaying */

static const char *start_request(Review *review) {
    if (review->game.view.phase == PHASE_DISCARD) return NULL;
    if (!RESERVE(review->requests, 1)) return NO_MEMORY;
    Request *request = &review->requests.items[review->requests.count++];
    request->game = review->game, request->made = review->moves.count, request->stretch = review->stretch;
    return NULL;
}

static const char *replay_move(Review *review, Move move) {
    if (!RESERVE(review->moves, 1)) return NO_MEMORY;
    review->moves.items[review->moves.count++] = move;
    const View *view = &review->game.view;
    review->kept = cards_kept(view, move);
    if (game_apply(&review->game, move) == MOVE_ILLEGAL) return "a move is not legal";
    if (move.kind != MOVE_DISCARD && move.kind != MOVE_END && !review->kept && view->hand)
        review->new_hands++, review->stretch++;
    if (move.kind == MOVE_MAGAZINE) review->requests.count = review->stretch = 0;
    return NULL;
}

/* Replay `script` to the end of a turn, or to its own end. */
static const char *replay_turn(Review *review, const char **script) {
    Game *game = &review->game;
    const char *problem = NULL;
    bool speaks = false;
    review->first_move += review->moves.count, review->seat = game->view.seat;
    review->moves.count = review->requests.count = review->stretch = review->new_hands = 0;
    for (int turn = game->view.turn; **script && !problem && !game->ending && game->view.turn == turn;) {
        Move move;
        Word word = next_word(script, &move);
        if (word == WORD_MOVE) problem = replay_move(review, move);
        else if (word == WORD_SAY) speaks = true;
        else if (word == WORD_UNKNOWN) problem = "a word is no move";
        else if (problem = start_request(review), speaks) game_say(game), speaks = false;
    }
    return problem;
}

/* Review the seats whose bits are set in `seats`, and add to their `counts`.

   Each search of a seat may use `first_nodes`, and `nodes_a_turn` more with each turn. The moments go
   to `write` as lines: the kind, the move, the seat, the position and three lines of moves. */
const char *game_review(const Rules *rules, const char *seed, const char *script, unsigned seats,
                        int first_nodes, int nodes_a_turn, Counts counts[MOST_SEATS], Write *write) {
    Review review = {0};
    const char *problem = game_deal(&review.game, rules, seed);
    for (int seat = 0; seat < MOST_SEATS; seat++) review.nodes[seat][0] = review.nodes[seat][1] = first_nodes;
    while (*script && !problem) {
        if (review.game.ending) problem = "the game is over before its last move";
        else if (!(problem = replay_turn(&review, &script)) && seats >> review.seat & 1) {
            bool cut = review.game.view.seat == review.seat && review.game.ending != GAME_AT_LIMIT;
            if (!review_turn(&review, cut, nodes_a_turn, &counts[review.seat])) problem = NO_MEMORY;
        }
    }
    if (!problem) write(review.text.count ? review.text.items : "");
    free(review.moves.items), free(review.requests.items), free(review.text.items);
    return problem;
}
