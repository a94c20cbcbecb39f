/* `random`, `greedy` and `book`, as the opponents in a batch. builtin/ defines how they play, and
   the batch's tests hold these to it. */
#include "batch.h"

static int discard(Game *game, int rank, int pile) {
    return game_apply(game, (Move){.kind = MOVE_DISCARD, .rank = rank, .pile = pile});
}

/* random */

/* As Python seeds it with a number below 2**32. */
void twister_seed(Twister *twister, uint32_t seed) {
    uint32_t *words = twister->words;
    words[0] = 19650218;
    for (uint32_t i = 1; i < TWISTER_WORDS; i++)
        words[i] = 1812433253 * (words[i - 1] ^ words[i - 1] >> 30) + i;
    for (uint32_t round = 0, i = 1; round < 2 * TWISTER_WORDS - 1; round++) {
        uint32_t last = words[i - 1] ^ words[i - 1] >> 30;
        words[i] = round < TWISTER_WORDS ? (words[i] ^ last * 1664525) + seed
                                         : (words[i] ^ last * 1566083941) - i;
        if (++i == TWISTER_WORDS) words[0] = words[i - 1], i = 1;
    }
    words[0] = 1u << 31, twister->next = 0;
}

static uint32_t twister_word(Twister *twister) {
    uint32_t *words = twister->words;
    int i = twister->next;
    twister->next = (i + 1) % TWISTER_WORDS;
    uint32_t x = (words[i] & 0x80000000) | (words[twister->next] & 0x7FFFFFFF);
    x = words[i] = words[(i + 397) % TWISTER_WORDS] ^ x >> 1 ^ (x & 1) * 0x9908B0DF;
    x ^= x >> 11;
    x ^= x << 7 & 0x9D2C5680;
    x ^= x << 15 & 0xEFC60000;
    return x ^ x >> 18;
}

void random_reply(Game *game, Twister *twister) {
    Move legal[MOST_LEGAL];
    uint64_t high = twister_word(twister) >> 5, low = twister_word(twister) >> 6;
    double fraction = (double)(high << 26 | low) * 0x1p-53;
    game_apply(game, legal[(int)(fraction * view_legal(&game->view, legal))]);
}

/* greedy */

static int shortest(const Cards *piles) {
    int best = 0;
    for (int pile = 1; pile < SEAT_PILES; pile++)
        if (piles[pile].size < piles[best].size) best = pile;
    return best;
}

void greedy_reply(Game *game) {
    const View *view = &game->view;
    Move legal[MOST_LEGAL];
    view_legal(view, legal);
    if (legal[0].kind != MOVE_DISCARD) {
        game_apply(game, legal[0]);
        return;
    }
    const Cards *piles = &view->piles[SEAT_PILES * view->seat];
    for (int reply = REPLY_GOES_ON; reply == REPLY_GOES_ON;)
        reply = discard(game, highest_rank(hand_ranks(view->hand)), shortest(piles));
}

/* book */

enum { RUNS = 1, HOLD_ACE = 2, ACE_LAST = 4, HELP = 8, SHED = 16, HAND_FIRST = 32, OPEN_WAY = 64 };

static int card_at(const Cards *pile, int depth) {
    return depth < pile->size ? pile->ranks[pile->size - 1 - depth] : NO_RANK;
}

static bool has(Ranks set, int rank) { return rank != NO_RANK && set >> rank & 1; }
static bool has_all_below(Ranks set, int rank) { return !(~set & ((1u << rank) - 1)); }

/* The ranks in the hand and on top of the team's piles. */
static Ranks ranks_at_hand(const View *view) {
    Ranks ranks = hand_ranks(view->hand);
    for (int i = 0; i < 2 * view->rules.players; i++) {
        int top = card_at(&view->piles[pile_place(view, view->seat, i)], 0);
        if (top != NO_RANK) ranks |= 1u << top;
    }
    return ranks;
}

static bool holds_aces(const View *view, Ranks at_hand, int maxims) {
    int own = view->magazine_tops[view->seat % 2], theirs = view->magazine_tops[1 - view->seat % 2];
    Ranks held = hand_ranks(view->hand);
    at_hand |= 1u << own;
    if (!view->stock || has_all_below(at_hand, own)) return false;
    bool last = held == 1u << ACE;
    bool helps = theirs <= 3 && !has(view->centre.takes, theirs) && !has_all_below(at_hand, theirs + 1);
    if (helps && maxims & HOLD_ACE) return !(last && maxims & HELP);
    return maxims & ACE_LAST && has(held, ACE) && !has(at_hand, ACE + 1) && !last;
}

/* The best play to the centre from the hand or the table, or NULL. */
static const Move *book_play(const View *view, const Move *legal, int maxims) {
    Ranks at_hand = ranks_at_hand(view);
    Ranks way = way_to(view->magazine_tops[view->seat % 2], view->centre.takes);
    bool no_aces = holds_aces(view, at_hand, maxims);
    const Move *best = NULL;
    for (int most = -1; legal->kind == MOVE_HAND || legal->kind == MOVE_TABLE; legal++) {
        const Cards *pile = &view->piles[SEAT_PILES * legal->seat + legal->pile];
        bool from_hand = legal->kind == MOVE_HAND;
        int card = from_hand ? legal->rank : card_at(pile, 0);
        int under = from_hand ? NO_RANK : card_at(pile, 1);
        int merit = 8 * (maxims & OPEN_WAY && has(way & ~at_hand, under)) + 4 * has(way, card) +
                    2 * (from_hand == !!(maxims & HAND_FIRST)) + (under == card + 1);
        if (merit > most && !(no_aces && card == ACE)) best = legal, most = merit;
    }
    return best;
}

/* The pile that `card` continues best: a run, a pair, a new pile, a gap, then a blockage. */
static int best_fit(const Cards *piles, int card) {
    int best = 0;
    for (int pile = 0, least = 0; pile < SEAT_PILES; pile++) {
        int gap = card_at(&piles[pile], 0) - card;
        int fit = !piles[pile].size ? 2 : gap < 0 ? 20 - gap : gap < 2 ? 1 - gap : 1 + gap;
        int cost = fit * (MOST_CARDS + 1) + piles[pile].size;
        if (!pile || cost < least) best = pile, least = cost;
    }
    return best;
}

static void book_discards(Game *game, int maxims) {
    const View *view = &game->view;
    const Cards *piles = &view->piles[SEAT_PILES * view->seat];
    Ranks held = hand_ranks(view->hand);
    int count = hand_size(view->hand), reply = REPLY_GOES_ON;
    if (!(maxims & SHED)) count = MIN(count, 1);
    else if (maxims & ACE_LAST && has(held, ACE) && held != 1u << ACE) count--;
    while (count-- && reply == REPLY_GOES_ON) {
        int card = highest_rank(hand_ranks(view->hand));
        reply = discard(game, card, maxims & RUNS ? best_fit(piles, card) : shortest(piles));
    }
    if (reply == REPLY_GOES_ON) game_apply(game, (Move){.kind = MOVE_END});
}

void book_reply(Game *game, int maxims) {
    const View *view = &game->view;
    Move legal[MOST_LEGAL];
    int count = view_legal(view, legal);
    const Move *move = legal;
    if (view->phase == PHASE_PENALTY) { /* the card that is furthest from the centre */
        for (int i = 1; i < count - 1; i++)
            if (rank_count(way_to(legal[i].rank, view->centre.takes)) >
                rank_count(way_to(move->rank, view->centre.takes)))
                move = &legal[i];
    } else if (move->kind != MOVE_MAGAZINE) move = book_play(view, legal, maxims);
    if (move) game_apply(game, *move);
    else book_discards(game, maxims);
}
