/* search/discards.py in C: the same layouts, in the same order, but with repeats left in. */
#pragma once
#include "game.h"

enum { MOST_NEAR = 64 };

static inline int misfit(int card, int under) {
    static const int BY_GAP[] = {2, 0, 4, 5, 6};
    int gap = under - card;
    return under < 0 ? 3 : gap < -3 ? 9 : gap < 0 ? 10 : gap < 5 ? BY_GAP[gap] : 7;
}

static Layout first_layout(const Position *position, bool single) {
    Layout layout = {position->hand, {0}};
    int tops[4];
    for (int i = 0; i < 4; i++) tops[i] = top(position->piles[i]);
    while (layout.kept) {
        int least = 99, card = 0, pile = 0;
        for (Ranks rest = ranks(layout.kept); rest;) {
            int rank = bit_length(rest) - 1;
            for (int i = 0; i < 4; i++)
                if (misfit(rank, tops[i]) < least)
                    least = misfit(rank, tops[i]), card = rank, pile = i;
            rest = single ? rest - (1u << rank) : 0;
        }
        layout.kept -= one(card), tops[pile] = card;
        layout.added[pile] = layout.added[pile] << 4 | (card + 1);
        if (single) break;
    }
    return layout;
}

static inline Layout *lay(int card, Layout layout, Layout *out) {
    for (int i = 0; i < 4; i++) {
        uint32_t cards = layout.added[i];
        *out = layout, out++->added[i] = cards << 4 | (card + 1);
        if (cards) *out = layout, out++->added[i] = (card + 1) << 4 * height(cards) | cards;
    }
    return out;
}

/* Write the layouts one change away, and return their end. */
static Layout *near_layouts(Hand hand, Layout layout, bool single, Layout *out) {
    if (single) layout = (Layout){hand, {0}};
    EACH_RANK(card, ranks(layout.kept)) {
        Layout rest = layout;
        rest.kept -= one(card);
        out = lay(card, rest, out);
    }
    if (single) return out;
    for (int i = 0; i < 4; i++)
        for (int depth = height(layout.added[i]); depth--;) {
            Layout rest = layout;
            uint32_t cards = layout.added[i], above = cards & ((1u << 4 * depth) - 1);
            int card = top(cards >> 4 * depth);
            rest.added[i] = cards >> 4 * (depth + 1) << 4 * depth | above;
            out = lay(card, rest, out);
            rest.kept += one(card);
            if (rest.kept != hand) *out++ = rest;
        }
    for (int i = 0; i < 4; i++)
        for (int j = i + 1; j < 4; j++)
            *out = layout, out->added[i] = layout.added[j], out++->added[j] = layout.added[i];
    return out;
}
