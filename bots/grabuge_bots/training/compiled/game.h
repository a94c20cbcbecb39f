/* A game without talk, a seat's view of it, and the outcome of a plan. */
#pragma once
#include "reach.h"

typedef char Cards[MOST_CARDS + 1]; /* as in the protocol's Game: a string of rank names */

typedef struct {
    int players, decks, single, turn_limit; /* `single` is `discard: one` */
    int seat, turn, idle, moved, over;
    int dealt;       /* how many of the stock's cards are left from the deal */
    int new_hands;   /* a bit for each seat that has not moved since it drew */
    int new_card;    /* whether the last plan turned up a magazine card */
    uint64_t random; /* counts the random numbers that the shuffles have taken */
    Cards centre, stock, magazines[2], hands[8], piles[32];
} Game;

/* Why a plan stops. */
enum { MAGAZINE, DRAW, END };

/* What the mover's plays can change. The piles are the team's, the mover's four first. */
typedef struct {
    Hand hand;
    Pile piles[TEAM_PILES];
    uint8_t heights[TEAM_PILES];
    uint8_t centre[16]; /* the number of piles that show each rank */
    Ranks takes;
    int stock;
} Position;

/* The cards that stay in the hand, and those added to each of the mover's piles. */
typedef struct {
    Hand kept;
    uint32_t added[4]; /* each as a Pile */
} Layout;

/* A plan: play until `position`, then turn a magazine card, draw, or lay the hand. */
typedef struct {
    int kind;
    const Position *position;
    Layout layout;
} Plan;

typedef struct {
    Position start;
    const char *cards[TEAM_PILES]; /* the whole of each of the team's piles */
    Pile their_piles[TEAM_PILES];
    int players, pile_count, single;
    int card, size, their_card, their_size; /* the magazines */
    int hands[8];                           /* their sizes, from the mover's on */
    int unseen[RANKS];
} View;

/* Where the `index`th of the team's piles is, counting from those of `seat`. */
static int pile_place(const Game *game, int seat, int index) {
    return (seat + index / 4 * 2) % game->players * 4 + index % 4;
}

static Pile read_pile(const char *cards, int *unseen) {
    Pile pile = 0;
    for (; *cards; cards++) pile = pile << 4 | (rank_of(*cards) + 1), unseen[rank_of(*cards)]--;
    return pile;
}

static void read_view(const Game *game, View *view) {
    const char *own = game->magazines[game->seat % 2], *theirs = game->magazines[~game->seat & 1];
    *view = (View){
        .start = {.takes = 1, .stock = strlen(game->stock)},
        .players = game->players, .pile_count = 2 * game->players, .single = game->single,
        .card = rank_of(*own), .size = strlen(own),
        .their_card = rank_of(*theirs), .their_size = strlen(theirs)};
    Position *start = &view->start;
    for (int rank = 0; rank < RANKS; rank++)
        view->unseen[rank] = 4 * game->decks - (rank == view->card) - (rank == view->their_card);
    for (const char *card = game->hands[game->seat]; *card; card++)
        start->hand += one(rank_of(*card)), view->unseen[rank_of(*card)]--;
    for (const char *card = game->centre; *card; card++) {
        start->centre[rank_of(*card)]++, start->takes |= 2u << rank_of(*card);
        for (int rank = 0; rank <= rank_of(*card); rank++) view->unseen[rank]--;
    }
    for (int i = 0; i < view->pile_count; i++) {
        view->cards[i] = game->piles[pile_place(game, game->seat, i)];
        start->heights[i] = strlen(view->cards[i]);
        start->piles[i] = read_pile(view->cards[i], view->unseen);
        view->their_piles[i] =
            read_pile(game->piles[pile_place(game, game->seat + 1, i)], view->unseen);
    }
    for (int i = 0; i < game->players; i++)
        view->hands[i] = strlen(game->hands[(game->seat + i) % game->players]);
}

/* Play a card of a rank that the centre takes. */
static inline void build(Position *position, int rank) {
    if (rank && !--position->centre[rank - 1]) position->takes &= ~(1u << rank);
    if (rank == KING) position->stock += RANKS;
    else position->centre[rank]++, position->takes |= 2u << rank;
}

static inline uint64_t centre_key(const Position *position) {
    uint64_t halves[2];
    memcpy(halves, position->centre, sizeof halves);
    return mix(mix(halves[0]) + halves[1]);
}

/* The position at which the plan stops, before any hidden card shows. Heights are not updated. */
static inline Position outcome_of(const View *view, const Plan *plan) {
    Position outcome = *plan->position;
    if (plan->kind == MAGAZINE) build(&outcome, view->card);
    if (plan->kind == END) {
        outcome.hand = plan->layout.kept;
        for (int i = 0; i < 4; i++) {
            Pile added = plan->layout.added[i];
            outcome.piles[i] = outcome.piles[i] << 4 * height(added) | added;
        }
    }
    return outcome;
}

static void write_hand(char *cards, Hand hand) {
    EACH_RANK(rank, ranks(hand))
        for (int i = copies(hand, rank); i; i--) *cards++ = NAMES[rank];
    *cards = 0;
}

static void write_centre(char *cards, const Position *position) {
    EACH_RANK(rank, position->takes >> 1)
        for (int i = position->centre[rank]; i; i--) *cards++ = NAMES[rank];
    *cards = 0;
}

static void shuffle_into_stock(Game *game, const char *cards) {
    char *back = game->stock + strlen(game->stock);
    int size = strlen(strcpy(back, cards));
    for (int i = 0; i < size; i++) {
        int other = i + mix(game->random++) % (size - i);
        char card = back[other];
        back[other] = back[i], back[i] = card;
    }
}

static void draw_if_empty(Game *game) {
    char *hand = game->hands[game->seat];
    if (*hand) return;
    int stock = strlen(game->stock), size = MIN(HAND_SIZE, stock);
    memcpy(hand, game->stock, size), hand[size] = 0;
    memmove(game->stock, game->stock + size, stock - size + 1);
    game->dealt = MAX(0, game->dealt - size), game->new_hands |= 1 << game->seat;
}

static void gather(Game *game) {
    Cards cards = "";
    for (char *card = game->centre; *card; card++) strncat(cards, NAMES, rank_of(*card) + 1);
    for (int i = 0; i < 4 * game->players; i++) strcat(cards, game->piles[i]), *game->piles[i] = 0;
    *game->centre = game->idle = 0;
    shuffle_into_stock(game, cards);
}

static void end_turn(Game *game) {
    if ((game->over = game->turn >= game->turn_limit)) return;
    game->idle = game->moved ? 0 : game->idle + 1;
    if (game->idle == game->players) gather(game);
    game->seat = (game->seat + 1) % game->players, game->turn++, game->moved = false;
    draw_if_empty(game);
}

static void apply(Game *game, const View *view, const Plan *plan) {
    Position played = *plan->position, outcome = outcome_of(view, plan);
    game->new_hands &= ~(1 << game->seat), game->new_card = plan->kind == MAGAZINE;
    game->moved |= plan->kind != END || outcome.hand != view->start.hand ||
                   memcmp(played.heights, view->start.heights, TEAM_PILES);
    for (int i = 0; i < view->pile_count; i++) {
        char *end = game->piles[pile_place(game, game->seat, i)] + played.heights[i];
        Pile added = plan->kind == END && i < 4 ? plan->layout.added[i] : 0;
        for (int depth = height(added); depth--;) *end++ = NAMES[top(added >> 4 * depth)];
        *end = 0;
    }
    write_hand(game->hands[game->seat], outcome.hand);
    write_centre(game->centre, &outcome);
    for (int size = view->start.stock; size < played.stock; size += RANKS)
        shuffle_into_stock(game, NAMES);
    draw_if_empty(game);
    if (plan->kind == END) end_turn(game);
    if (plan->kind == MAGAZINE) {
        char *magazine = game->magazines[game->seat % 2];
        memmove(magazine, magazine + 1, view->size);
        if ((game->over = !*magazine)) return;
        if (view->card == KING) shuffle_into_stock(game, NAMES);
        draw_if_empty(game);
    }
}
