/* What the cards that the mover has just seen were worth, against those that might have come.

   The network estimates a request's value without a search, so it can try them all. Luck averages
   zero however poor the estimates are, and taking it out of a target leaves much less noise. */
#pragma once
#include "plan.h"

static double estimate(Search *search, const Network *network, const Position *position) {
    const Inputs *inputs = encode(&search->encoder, DRAW, position);
    update(&search->layers[DRAW], network, (const Byte *)inputs, search->noise);
    return gain(&search->layers[DRAW], network);
}

/* The mean estimate over the magazine cards that `pool` could have given. */
static double mean_over_cards(Search *search, const Network *network, View *view, const int *pool) {
    double sum = 0, total = 0;
    int card = view->card;
    for (view->card = 0; view->card < RANKS; view->card++) {
        int weight = pool[view->card] + (view->card == card);
        start_encoding(&search->encoder, view);
        if (weight) sum += weight * estimate(search, network, &view->start), total += weight;
    }
    view->card = card;
    return sum / total;
}

/* The mean estimate over the hand moved up by 0 to 12 ranks, going round from king to ace.
   The 13 are equally likely, unless the hand came from a `pool` of cards. */
static double mean_over_hands(Search *search, const Network *network, View *view, const int *pool) {
    double sum = 0, total = 0;
    Position position = view->start;
    for (int shift = 0; shift < RANKS; shift++) {
        double weight = 1;
        if (pool) EACH_RANK(rank, ranks(position.hand))
            for (int i = 0; i < copies(position.hand, rank); i++)
                weight *= pool[rank] + copies(view->start.hand, rank) - i;
        if (weight) sum += weight * estimate(search, network, &position), total += weight;
        position.hand = (position.hand << 4 | position.hand >> 4 * KING) & (one(RANKS) - 1);
    }
    return sum / total;
}

/* The mover's luck, after a search with `network`. Also writes the request's own `inputs`. */
static double luck(Search *search, const Game *game, const Network *network, Inputs *inputs) {
    View view = search->view;
    int pool[RANKS] = {0}; /* hidden cards of the deal */
    for (int team = 0; team < 2; team++)
        for (const char *card = game->magazines[team] + 1; *card; card++) pool[rank_of(*card)]++;
    for (int i = 0; i < game->dealt; i++) pool[rank_of(game->stock[i])]++;
    /* The counts of unseen cards must not give away which cards really came. */
    for (int rank = 0; rank < RANKS; rank++)
        view.unseen[rank] += copies(view.start.hand, rank) + (rank == view.card);
    start_encoding(&search->encoder, &view);
    start_layer(&search->layers[DRAW], network);
    *inputs = *encode(&search->encoder, DRAW, &view.start);
    double actual = estimate(search, network, &view.start), sum = 0;
    if (view.start.hand && game->new_hands >> game->seat & 1)
        sum += actual - mean_over_hands(search, network, &view, game->dealt ? pool : NULL);
    if (game->new_card) sum += actual - mean_over_cards(search, network, &view, pool);
    return sum;
}
