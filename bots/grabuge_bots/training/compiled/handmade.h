/* search/handmade.py in C, with the default weights: the judge of `planner`. */
#pragma once
#include "discards.h"

static double handmade_value(const View *view, int kind, const Position *outcome) {
    static const int CHANCE[RANKS] = {100, 40, 14, 5, 2};
    Ranks takes = outcome->takes;
    Ranks held = dig(takes, ranks(outcome->hand), outcome->piles, view->pile_count);
    Ranks theirs = dig(takes, 0, view->their_piles, view->pile_count);
    int threat = CHANCE[count(way_to(view->their_card, takes) & ~theirs)];
    int chance = CHANCE[count(way_to(view->card, takes) & ~held)];
    int total = 3 * count(held) - 12 * hand_size(outcome->hand);
    if (view->their_size == 1) threat *= 3;
    for (int i = 0; i < view->pile_count; i++)
        for (Pile pile = outcome->piles[i]; pile >> 4; pile >>= 4)
            total -= misfit(top(pile), top(pile >> 4));
    if (kind == MAGAZINE) total += 100 + 6 * count(playable(takes, held)) - threat / 2;
    else if (kind == DRAW) total += 60 + chance - threat / 2;
    else total += chance / 3 - threat - (outcome->hand && !view->single ? 50 : 0);
    return view->their_size - view->size + total / 100.0;
}
