/* The rules. The numbers in the comments are those of docs/rules.md. */
#include <stdio.h>

#include "internal.h"

enum { MOST_MAGAZINE = 60, DECK = 4 * RANKS };

static int top_of(const Cards *cards) { return cards->size ? cards->ranks[cards->size - 1] : NO_RANK; }

static bool takes(const View *view, int rank) {
    return rank != NO_RANK && view->centre.takes >> rank & 1;
}

static void set_hand(Game *game, int seat, Hand hand) {
    game->hands[seat] = hand, game->view.hand_sizes[seat] = hand_size(hand);
    if (seat == game->view.seat) game->view.hand = hand;
}

static void show_magazine(Game *game, int team) {
    game->view.magazine_tops[team] = top_of(&game->magazines[team]);
    game->view.magazine_sizes[team] = game->magazines[team].size;
}

/* Put cards under a pile, so that they come off it in their order. */
static void put_under(Cards *pile, const uint8_t *cards, int size) {
    memmove(pile->ranks + size, pile->ranks, pile->size);
    for (int i = 0; i < size; i++) pile->ranks[size - 1 - i] = cards[i];
    pile->size += size;
}

static Hand hand_from(const uint8_t *cards, int size) {
    Hand hand = 0;
    while (size--) hand += hand_of(cards[size]);
    return hand;
}

/* Setting up */

static int shuffled_pack(const Game *game, uint8_t *pack, int take, const char *label) {
    int size = DECK * decks_of(&game->view.rules);
    for (int i = 0; i < size; i++) pack[i] = i % RANKS;
    shuffle(pack, size, MIN(take, size), &game->seed, label);
    return size;
}

/* Rule 3: the lowest card deals, and those tied for lowest cut again. */
static int cut_for_dealer(const Game *game) {
    int seats[MOST_SEATS] = {0, 1, 2, 3, 4, 5, 6, 7};
    for (int round = 1, left = game->view.rules.players; left > 1; round++) {
        uint8_t pack[MOST_CARDS];
        char label[24];
        snprintf(label, sizeof label, "cut %d", round);
        shuffled_pack(game, pack, left, label);
        int lowest = KING, tied = 0;
        for (int i = 0; i < left; i++) lowest = MIN(lowest, pack[i]);
        for (int i = 0; i < left; i++)
            if (pack[i] == lowest) seats[tied++] = seats[i];
        left = tied;
    }
    return seats[0];
}

const char *game_deal(Game *game, const Rules *rules, const char *seed) {
    if (rules->players < 2 || rules->players > MOST_SEATS || rules->players % 2)
        return "players must be 2, 4, 6 or 8";
    if (rules->magazine < 1 || rules->magazine > MOST_MAGAZINE)
        return "magazine must be from 1 to 60";
    Rules own = *rules; /* They may be this game's. */
    *game = (Game){.view = {.rules = own, .turn = 1, .phase = PHASE_PLAY, .centre.takes = 1}};
    seed_set(&game->seed, seed);
    game->view.seat = (cut_for_dealer(game) + 1) % own.players;
    uint8_t pack[MOST_CARDS];
    int size = shuffled_pack(game, pack, MOST_CARDS, "deal"), dealt = 0;
    for (int team = 0; team < 2; team++, dealt += own.magazine)
        put_under(&game->magazines[team], pack + dealt, own.magazine), show_magazine(game, team);
    for (int seat = 0; seat < own.players; seat++, dealt += HAND_SIZE) {
        if (dealt + HAND_SIZE > size) return "the magazines leave too few cards for the hands";
        set_hand(game, seat, hand_from(pack + dealt, HAND_SIZE));
    }
    put_under(&game->stock, pack + dealt, size - dealt);
    game->view.stock = game->stock.size;
    return NULL;
}

const char *game_from_view(Game *game, const View *view, const char *hidden, const char *seed) {
    static const char DISAGREES[] = "the hidden cards don't agree with the view";
    int players = view->rules.players, total = 0;
    *game = (Game){.view = *view, .moved = view->phase == PHASE_DISCARD};
    view = &game->view;
    seed_set(&game->seed, seed);
    for (int i = 0; i < players + 3; i++) {
        Cards cards;
        hidden = cards_parse(&cards, hidden);
        if (*hidden++ != (i < players + 2 ? ',' : '\0')) return DISAGREES;
        total += cards.size;
        if (i >= players) {
            put_under(i < players + 2 ? &game->magazines[i - players] : &game->stock, cards.ranks,
                      cards.size);
        } else if (cards.size == view->hand_sizes[i]) {
            game->hands[i] = hand_from(cards.ranks, cards.size);
        } else return DISAGREES;
    }
    for (int team = 0; team < 2; team++)
        if (top_of(&game->magazines[team]) != view->magazine_tops[team] ||
            game->magazines[team].size != view->magazine_sizes[team])
            return DISAGREES;
    if (game->hands[view->seat] != view->hand || game->stock.size != view->stock) return DISAGREES;
    for (int rank = 0; rank < RANKS; rank++) total += view->centre.tops[rank] * (rank + 1);
    for (int i = 0; i < SEAT_PILES * players; i++) total += view->piles[i].size;
    if (view->turn < 0) return "turns are counted from 1"; /* The limit must come soon enough. */
    return total > MOST_CARDS ? "a game has at most 255 cards" : NULL;
}

/* A turn */

int view_legal(const View *view, Move moves[MOST_LEGAL]) {
    Ranks held = hand_ranks(view->hand);
    int n = 0;
    if (view->phase == PHASE_PENALTY) {
        EACH_RANK(rank, held) moves[n++] = (Move){.kind = MOVE_PENALTY, .rank = rank};
        moves[n++] = (Move){.kind = MOVE_DECLINE};
        return n;
    }
    if (view->phase == PHASE_PLAY) {
        if (takes(view, view->magazine_tops[view->seat % 2]))
            moves[n++] = (Move){.kind = MOVE_MAGAZINE};
        EACH_RANK(rank, held & view->centre.takes) moves[n++] = (Move){.kind = MOVE_HAND, .rank = rank};
        for (int seat = view->seat % 2; seat < view->rules.players; seat += 2)
            for (int pile = 0; pile < SEAT_PILES; pile++)
                if (takes(view, top_of(&view->piles[SEAT_PILES * seat + pile])))
                    moves[n++] = (Move){.kind = MOVE_TABLE, .seat = seat, .pile = pile};
    }
    EACH_RANK(rank, held)
        for (int pile = 0; pile < SEAT_PILES; pile++)
            moves[n++] = (Move){.kind = MOVE_DISCARD, .rank = rank, .pile = pile};
    if (!held || view->phase == PHASE_DISCARD) moves[n++] = (Move){.kind = MOVE_END};
    return n;
}

static void shuffle_into_stock(Game *game, uint8_t *cards, int size) {
    char label[24];
    snprintf(label, sizeof label, "stock %d", ++game->shuffles);
    shuffle(cards, size, size, &game->seed, label);
    put_under(&game->stock, cards, size);
    game->view.stock = game->stock.size;
}

/* Rule 7. Returns whether the mover drew. */
static bool draw_if_empty(Game *game) {
    int size = MIN(HAND_SIZE, game->stock.size);
    if (game->view.hand || !size) return false;
    game->view.stock = game->stock.size -= size;
    set_hand(game, game->view.seat, hand_from(game->stock.ranks + game->stock.size, size));
    return true;
}

static void take_from_hand(Game *game, int rank) {
    set_hand(game, game->view.seat, game->view.hand - hand_of(rank));
    game->moved = true;
}

/* Rules 5 and 6. Returns whether the mover then drew. */
static bool play(Game *game, int rank) {
    centre_build(&game->view.centre, rank);
    game->moved = true;
    if (game->ending) { /* Rule 10: nothing follows the winning card, so even a king stays. */
        if (rank == KING) game->view.centre.tops[KING] = 1, game->view.centre.takes |= 2u << KING;
        return false;
    }
    if (rank == KING) shuffle_into_stock(game, (uint8_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, RANKS);
    return draw_if_empty(game);
}

/* Rule 11. */
static void gather(Game *game) {
    View *view = &game->view;
    int copies[RANKS], in_centre = 0, size = 0;
    for (int rank = KING; rank >= ACE; rank--) copies[rank] = in_centre += view->centre.tops[rank];
    for (int i = 0; i < SEAT_PILES * view->rules.players; i++)
        while (view->piles[i].size) copies[view->piles[i].ranks[--view->piles[i].size]]++;
    uint8_t cards[MOST_CARDS];
    for (int rank = ACE; rank <= KING; size += copies[rank++]) memset(cards + size, rank, copies[rank]);
    shuffle_into_stock(game, cards, size);
    view->centre = (Centre){.takes = 1}, view->idle = 0;
}

static void end_turn(Game *game) {
    View *view = &game->view;
    if (view->turn >= view->rules.turn_limit) { /* Rule 12 */
        int even = view->magazine_sizes[0], odd = view->magazine_sizes[1];
        game->ending = GAME_AT_LIMIT, game->winner = even == odd ? -1 : odd < even;
        return;
    }
    view->idle = game->moved ? 0 : view->idle + 1;
    if (view->idle == view->rules.players) gather(game);
    bool foul = game->spoke && view->rules.players > 2;
    view->seat = (view->seat + 1) % view->rules.players, view->turn++;
    view->hand = game->hands[view->seat];
    game->moved = game->spoke = false;
    draw_if_empty(game);
    view->phase = foul && view->hand ? PHASE_PENALTY : PHASE_PLAY;
}

static bool is_legal(const View *view, Move move) {
    bool holds = move.rank < RANKS && hand_copies(view->hand, move.rank);
    bool plays = view->phase == PHASE_PLAY, penalty = view->phase == PHASE_PENALTY;
    switch (move.kind) {
    case MOVE_MAGAZINE: return plays && takes(view, view->magazine_tops[view->seat % 2]);
    case MOVE_HAND: return plays && holds && takes(view, move.rank);
    case MOVE_TABLE:
        return plays && move.seat < view->rules.players && move.seat % 2 == view->seat % 2 &&
               move.pile < SEAT_PILES &&
               takes(view, top_of(&view->piles[SEAT_PILES * move.seat + move.pile]));
    case MOVE_DISCARD: return !penalty && holds && move.pile < SEAT_PILES;
    case MOVE_END: return plays ? !view->hand : !penalty;
    case MOVE_PENALTY: return penalty && holds;
    case MOVE_DECLINE: return penalty;
    default: return false;
    }
}

int game_apply(Game *game, Move move) {
    View *view = &game->view;
    int team = view->seat % 2;
    Cards *cards;
    if (game->ending || !is_legal(view, move)) return MOVE_ILLEGAL;
    switch (move.kind) {
    case MOVE_MAGAZINE:
        cards = &game->magazines[team];
        if (cards->size == 1) game->ending = GAME_WON_BY_MAGAZINE, game->winner = team;
        play(game, cards->ranks[--cards->size]);
        show_magazine(game, team);
        return REPLY_STOPS;
    case MOVE_HAND: take_from_hand(game, move.rank); return play(game, move.rank);
    case MOVE_TABLE:
        cards = &view->piles[SEAT_PILES * move.seat + move.pile];
        return play(game, cards->ranks[--cards->size]);
    case MOVE_DISCARD: /* Rule 8 */
        take_from_hand(game, move.rank);
        cards = &view->piles[SEAT_PILES * view->seat + move.pile];
        cards->ranks[cards->size++] = move.rank;
        if (view->hand && !view->rules.single_discard) {
            view->phase = PHASE_DISCARD;
            return REPLY_GOES_ON;
        }
        draw_if_empty(game);
        end_turn(game);
        return REPLY_STOPS;
    case MOVE_END: end_turn(game); return REPLY_STOPS; /* Rule 9 */
    case MOVE_PENALTY:                                 /* Rule 14 */
        take_from_hand(game, move.rank);
        cards = &game->magazines[1 - team];
        cards->ranks[cards->size++] = move.rank;
        show_magazine(game, 1 - team);
        break;
    }
    view->phase = PHASE_PLAY;
    return draw_if_empty(game);
}

/* Rule 13. */
bool game_say(Game *game) {
    if (game->spoke || game->ending) return false;
    game->spoke = true;
    if (game->view.rules.talk_forfeits && game->view.rules.players > 2)
        game->ending = GAME_LOST_BY_TALK, game->winner = 1 - game->view.seat % 2;
    return true;
}
