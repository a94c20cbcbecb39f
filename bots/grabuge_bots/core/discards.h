/* Ways to lay a hand on the table: a good first guess, and small changes to any way. */
#pragma once
#include "internal.h"

/* The cards that stay in the hand, and those added to each of the mover's piles. */
typedef struct {
    Hand kept;
    uint32_t added[SEAT_PILES]; /* four bits of rank + 1 for each card, the last one lowest */
} Layout;

enum { MOST_NEAR = 64 };

static inline int added_count(uint32_t added) { return (highest_rank(added) + 4) / 4; }
static inline int added_card(uint32_t added, int depth) { return (int)(added >> 4 * depth & 15) - 1; }

/* The whole hand, high cards first, each where it fits best; or the `single` best fit. */
static inline Layout first_layout(Hand hand, int tops[SEAT_PILES], bool single) {
    Layout layout = {.kept = hand};
    while (layout.kept) {
        int best = INT32_MAX; /* the misfit, the rank from the top and the pile, in one number */
        for (Ranks rest = hand_ranks(layout.kept); rest;) {
            int rank = highest_rank(rest);
            for (int i = 0; i < SEAT_PILES; i++)
                best = MIN(best, misfit(rank, tops[i]) << 8 | (KING - rank) << 4 | i);
            rest = single ? rest - (1u << rank) : 0;
        }
        int card = KING - (best >> 4 & 15), pile = best & 15;
        layout.kept -= hand_of(card), tops[pile] = card;
        layout.added[pile] = layout.added[pile] << 4 | (card + 1);
        if (single) break;
    }
    return layout;
}

/* `card` on each pile: above this turn's other cards there, or beneath them. */
static inline Layout *lay(int card, Layout layout, Layout *out) {
    for (int i = 0; i < SEAT_PILES; i++) {
        uint32_t cards = layout.added[i];
        *out = layout, out++->added[i] = cards << 4 | (card + 1);
        if (cards) *out = layout, out++->added[i] = (card + 1) << 4 * added_count(cards) | cards;
    }
    return out;
}

/* Write the layouts one change away, and return their end. With a `single` discard, that is all. */
static inline Layout *near_layouts(Hand hand, Layout layout, bool single, Layout *out) {
    if (single) layout = (Layout){.kept = hand};
    EACH_RANK(card, hand_ranks(layout.kept)) {
        Layout rest = layout;
        rest.kept -= hand_of(card);
        out = lay(card, rest, out);
    }
    if (single) return out;
    for (int i = 0; i < SEAT_PILES; i++)
        for (int depth = added_count(layout.added[i]); depth--;) {
            Layout rest = layout;
            uint32_t cards = layout.added[i], above = cards & ((1u << 4 * depth) - 1);
            int card = added_card(cards, depth);
            rest.added[i] = cards >> 4 * (depth + 1) << 4 * depth | above;
            out = lay(card, rest, out);
            rest.kept += hand_of(card);
            if (rest.kept != hand) *out++ = rest;
        }
    for (int i = 0; i < SEAT_PILES; i++)
        for (int j = i + 1; j < SEAT_PILES; j++)
            *out = layout, out->added[i] = layout.added[j], out++->added[j] = layout.added[i];
    return out;
}
