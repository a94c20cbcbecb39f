/* The judge of `planner`, written by hand: take what can be had, leave the opponents little, and
   keep the piles in order. Its sums are in hundredths of a magazine card. */
#include "internal.h"

/* The chance in a hundred that a new hand makes up for the ranks that the way to `card` lacks. */
static int64_t chance(int card, Ranks takes, Ranks held) {
    static const int BY_MISSING[RANKS] = {100, 40, 14, 5, 2};
    return BY_MISSING[rank_count(way_to(card, takes) & ~held)];
}

static int64_t worth(const PlannerWeights *weights, const Turn *turn, const Outcome *outcome,
                     int64_t threat) {
    Ranks takes = outcome->centre.takes;
    Ranks held = dig(takes, hand_ranks(outcome->hand), outcome->piles, turn->pile_count);
    int64_t disorder = 0, prospect = chance(turn->card, takes, held);
    for (int i = 0; i < turn->pile_count; i++) disorder += outcome->piles[i].disorder;
    int64_t total = (int64_t)weights->held_rank * rank_count(held) -
                    (int64_t)weights->hand_card * hand_size(outcome->hand) -
                    disorder * weights->disorder / 100;
    if (outcome->kind == OUTCOME_MAGAZINE)
        return total + 100 + (int64_t)weights->playable_rank * rank_count(playable(takes, held)) -
               threat / 2;
    if (outcome->kind == OUTCOME_DRAW) return total + weights->new_hand + prospect - threat / 2;
    if (outcome->hand && !turn->view->rules.single_discard) total -= weights->kept_hand;
    return total + prospect * weights->prospect / 100 - threat;
}

bool planner_judge(void *context, const Turn *turn, const Outcome *outcomes, int count,
                   double *values) {
    const PlannerWeights *weights = context;
    int64_t threat = 0;
    for (int i = 0; i < count; i++) {
        Ranks takes = outcomes[i].centre.takes;
        if (!i || takes != outcomes[i - 1].centre.takes) {
            threat = chance(turn->their_card, takes, dig(takes, 0, turn->their_piles, turn->pile_count));
            threat = threat * (turn->their_size == 1 ? 3 : 1) * weights->threat / 100;
        }
        values[i] = turn->their_size - turn->size + worth(weights, turn, &outcomes[i], threat) / 100.0;
    }
    return true;
}
