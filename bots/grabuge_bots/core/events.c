/* A recorded game as the events that the viewer draws. They are those of a `seen` line, and also
   show the cards that each draw brings. */
#include <stdio.h>

#include "script.h"

enum { EVENTS_TEXT = 64 + MOST_CARDS }; /* for one move */

static char *write_event(int seat, const char *word, char *text) {
    *text++ = ' ', *text++ = '0' + seat, *text++ = ':';
    while (*word) *text++ = *word++;
    return text;
}

static char *write_draw(const Game *game, int seat, char *text) {
    if (!game->hands[seat]) return text;
    text = write_event(seat, "draw", text);
    *text++ = '0' + hand_size(game->hands[seat]), *text++ = '=';
    return hand_text(game->hands[seat], text);
}

/* Make a move and write its events. Returns the end of the text, or NULL if the move is illegal. */
static char *write_move(Game *game, Move move, char *text) {
    const View *view = &game->view;
    int seat = view->seat, next = (seat + 1) % view->rules.players, kept = cards_kept(view, move);
    int shuffles = game->shuffles, next_size = view->hand_sizes[next];
    const Cards *source = move.kind == MOVE_MAGAZINE ? &game->magazines[seat % 2]
                          : move.kind == MOVE_TABLE  ? &view->piles[SEAT_PILES * move.seat + move.pile]
                                                     : NULL;
    int card = source && source->size ? source->ranks[source->size - 1] : NO_RANK;
    if (game_apply(game, move) == MOVE_ILLEGAL) return NULL;
    *text++ = '0' + seat, *text++ = ':';
    text = move_text(move, text);
    if (source) *text++ = RANK_NAMES[card];
    if (card == KING && game->ending) *text++ = '!'; /* It stays in the centre. */
    if (!kept) text = write_draw(game, seat, text);
    if (view->seat == seat && game->ending != GAME_AT_LIMIT) return text;
    if (move.kind != MOVE_END) text = write_event(seat, "end", text);
    if (game->shuffles > shuffles) {
        int gathered = view->stock + view->hand_sizes[next]; /* The next seat has drawn from them. */
        text = (char *)memset(write_event(seat, "gather=", text), '?', gathered) + gathered;
    }
    return next_size ? text : write_draw(game, next, text);
}

/* The hands, the size of the stock and both magazines from the bottom up, joined by commas. */
static char *write_deal(const Game *game, char *text) {
    for (int seat = 0; seat < game->view.rules.players; seat++)
        text = hand_text(game->hands[seat], text), *text++ = ',';
    text += sprintf(text, "%d", game->view.stock);
    for (const Cards *magazine = game->magazines; magazine < game->magazines + 2; magazine++) {
        *text++ = ',';
        for (int i = 0; i < magazine->size; i++) *text++ = RANK_NAMES[magazine->ranks[i]];
    }
    return text;
}

/* Write the deal, and then a line for each turn, with its moves joined by | and each move's events
   by spaces. A reply with no move counts as a move with no event. `least` gets the smallest size
   that each magazine had. */
const char *game_events(const Rules *rules, const char *seed, const char *script, int least[2], Write *write) {
    Game game;
    LIST(char) all = {0};
    const char *problem = game_deal(&game, rules, seed);
    if (problem || !RESERVE(all, EVENTS_TEXT)) return problem ? problem : "there is no memory";
    all.count = (int)(write_deal(&game, all.items) - all.items);
    least[0] = least[1] = rules->magazine;
    bool replied = false; /* whether the open reply has a move */
    for (int turn = 0; *script && !problem;) {
        if (!RESERVE(all, EVENTS_TEXT)) {
            problem = "there is no memory";
            break;
        }
        Move move;
        Word word = next_word(&script, &move);
        char *text = all.items + all.count;
        if (word == WORD_REPLY || (word == WORD_MOVE && replied))
            *text++ = turn == game.view.turn ? '|' : '\n', turn = game.view.turn;
        replied = word == WORD_MOVE;
        if (word == WORD_SAY) game_say(&game);
        if (word == WORD_UNKNOWN) problem = "a word is no move";
        else if (replied && !(text = write_move(&game, move, text))) problem = "a move is not legal";
        else all.count = (int)(text - all.items);
        for (int team = 0; team < 2; team++) least[team] = MIN(least[team], game.magazines[team].size);
    }
    if (!problem) all.items[all.count] = '\0', write(all.items);
    free(all.items);
    return problem;
}
