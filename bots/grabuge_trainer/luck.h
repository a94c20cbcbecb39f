/* What the cards that the mover has just seen were worth, against those that might have come.

   The network estimates a request's value without a search, so it can try them all. Luck averages
   zero however poor the estimates are, and taking it out of a target leaves much less noise. */
#pragma once
#include "network.h"

/* Which of a game's cards came by chance since the last request. */
typedef struct {
    int dealt;          /* how many of the stock's cards are left from the deal */
    unsigned new_hands; /* a bit for each seat that has not moved since it drew */
    bool new_card;      /* whether the last plan turned up a magazine card */
} News;

/* The counts of unseen cards must not give away which hand and magazine card really came. */
static void start_blind(Evaluator *network, const Turn *turn) {
    encoder_start(&network->encoder, turn);
    for (int rank = 0; rank < RANKS; rank++)
        network->encoder.unseen[rank] += hand_copies(turn->view->hand, rank) + (rank == turn->card);
}

static double estimate(Evaluator *network, const Outcome *request) {
    return network_gain(network, OUTCOME_DRAW, encode(&network->encoder, request));
}

/* The mean estimate over the hand moved up by 0 to 12 ranks, going round from king to ace.
   The 13 are equally likely, unless the hand came from a `pool` of cards. */
static double mean_over_hands(Evaluator *network, Outcome request, const int *pool) {
    double sum = 0, total = 0;
    Hand real = request.hand;
    for (int shift = 0; shift < RANKS; shift++) {
        double weight = 1;
        if (pool) EACH_RANK(rank, hand_ranks(request.hand))
            for (int i = 0; i < hand_copies(request.hand, rank); i++)
                weight *= pool[rank] + hand_copies(real, rank) - i;
        if (weight) sum += weight * estimate(network, &request), total += weight;
        request.hand = (request.hand << 4 | request.hand >> 4 * KING) & (hand_of(RANKS) - 1);
    }
    return sum / total;
}

/* The mean estimate over the magazine cards that `pool` could have given. */
static double mean_over_cards(Evaluator *network, Turn turn, const Outcome *request, const int *pool) {
    double sum = 0, total = 0;
    int real = turn.card;
    for (turn.card = 0; turn.card < RANKS; turn.card++) {
        int weight = pool[turn.card] + (turn.card == real);
        start_blind(network, &turn);
        if (weight) sum += weight * estimate(network, request), total += weight;
    }
    return sum / total;
}

/* The mover's luck. Also writes the `inputs` of the request itself. */
static double mover_luck(Evaluator *network, const Game *game, const News *news, Inputs *inputs) {
    int pool[RANKS] = {0}; /* the hidden cards of the deal */
    for (const Cards *magazine = game->magazines; magazine < game->magazines + 2; magazine++)
        for (int i = 0; i < magazine->size - 1; i++) pool[magazine->ranks[i]]++;
    for (int i = 1; i <= news->dealt; i++) pool[game->stock.ranks[game->stock.size - i]]++;
    Turn turn;
    Outcome request;
    turn_start(&turn, &request, &game->view);
    start_blind(network, &turn);
    *inputs = *encode(&network->encoder, &request);
    double actual = estimate(network, &request), sum = 0;
    if (request.hand && news->new_hands >> game->view.seat & 1)
        sum += actual - mean_over_hands(network, request, news->dealt ? pool : NULL);
    if (news->new_card) sum += actual - mean_over_cards(network, turn, &request, pool);
    return sum;
}
