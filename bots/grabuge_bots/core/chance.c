/* The estimate that chance.h describes. */
#include "chance.h"

#include <math.h>

_Static_assert(sizeof(Row) <= MOST_INPUTS, "the network must have room for a row");

/* ---- The search ---- */

enum { NODES = 24, LINES = 2 }; /* the positions to visit for a goal, and the routes to value */

typedef struct {
    const Estimator *estimator;
    int goal, lines, nodes, count;
    uint64_t seen[NODES];
    Outcome ends[LINES];
} Hunt;

/* Whether the goal might be reached by playing ranks that are `held`. */
static bool could_reach(const Hunt *hunt, Ranks takes, Ranks in_hand, Ranks held) {
    if (hunt->goal == OUTCOME_MAGAZINE) return !(way_to(hunt->estimator->turn.card, takes) & ~held);
    return in_hand && !(in_hand & ~playable(takes, held));
}

/* Depth first, and first by the ranks that lead on to the goal. `key` tells which cards are gone.
   `at` is left as it was. */
static void hunt_from(Hunt *hunt, Outcome *at, uint64_t key) {
    const Turn *turn = &hunt->estimator->turn;
    for (int i = 0; i < hunt->nodes; i++)
        if (hunt->seen[i] == key) return;
    hunt->seen[hunt->nodes++] = key;
    const Centre centre = at->centre;
    Ranks takes = centre.takes, in_hand = hand_ranks(at->hand), way = way_to(turn->card, takes);
    if (hunt->goal == OUTCOME_MAGAZINE ? !way : !in_hand && at->stock) {
        Outcome *end = &hunt->ends[hunt->count++];
        *end = *at, end->kind = hunt->goal;
        if (hunt->goal != OUTCOME_MAGAZINE) return;
        centre_build(&end->centre, turn->card), end->stock += RANKS * (turn->card == KING);
        return;
    }
    Ranks shown = 0;
    for (int i = 0; i < turn->pile_count; i++) shown |= 1u << (at->piles[i].top & 15);
    shown = shown >> 1 | in_hand;
    if (!(takes & shown)) return;
    if (!could_reach(hunt, takes, in_hand, shown) &&
        !could_reach(hunt, takes, in_hand, dig(takes, in_hand, at->piles, turn->pile_count)))
        return;
    if (hunt->goal != OUTCOME_MAGAZINE && !(way = in_hand & takes))
        EACH_RANK(rank, in_hand) way |= way_to(rank, takes);
    for (int pass = 0; pass < 2; pass++)
        EACH_RANK(rank, takes & shown & (pass ? ~way : way))
            for (int i = -1; i < turn->pile_count; i++) { /* the hand, then the piles */
                if (i < 0 ? !(in_hand >> rank & 1) : pile_card(at->piles[i], 0) != rank) continue;
                if (hunt->count == hunt->lines || hunt->nodes == NODES) return;
                const Pile *level = i < 0 ? NULL : &hunt->estimator->piles[i][at->piles[i].height];
                if (level) at->piles[i] = level[-1];
                else at->hand -= hand_of(rank);
                centre_build(&at->centre, rank), at->stock += RANKS * (rank == KING);
                hunt_from(hunt, at, key + mix(i < 0 ? rank : RANKS + i));
                at->centre = centre, at->stock -= RANKS * (rank == KING);
                if (level) at->piles[i] = *level;
                else at->hand += hand_of(rank);
            }
}

/* ---- The inputs that a bot's network lacks ---- */

/* One byte for each step that `value` reaches. */
static void write_steps(Byte *bytes, int count, float value, const float *steps) {
    for (int i = 0; i < count; i++) bytes[i] = value >= steps[i];
}

/* In order: the shares of lines to each goal that a team let go; the cards that it kept, the hands
   that it drew and the magazine cards that it played in a turn; its piles' cards, and their disorder. */
static void write_habits(Byte bytes[7][4], const Habits *habits, const Turn *turn, bool own) {
    static const float STEPS_OF[7][4] = {
        {0.04f, 0.1f, 0.2f, 0.4f}, {0.15f, 0.3f, 0.45f, 0.6f}, {0.2f, 0.5f, 1, 2}, {0.8f, 1.2f, 1.5f, 1.8f},
        {0.2f, 0.4f, 0.6f, 0.9f},  {12, 20, 30, 45},           {2.5f, 3.5f, 4.5f, 5.5f}};
    const View *view = turn->view;
    float cards = 0, disorder = 0, turns = (float)habits->turns + 2;
    for (int i = 0; i < turn->pile_count; i++) {
        Pile pile = pile_of(&view->piles[pile_place(view, view->seat + !own, i)]);
        cards += pile.height, disorder += pile.disorder;
    }
    const float values[7] = {
        (float)habits->chances_lost[0] / ((float)habits->chances[0] + 4),
        (float)habits->chances_lost[1] / ((float)habits->chances[1] + 4),
        (float)habits->kept / turns,
        ((float)habits->hands + 2.5f) / turns,
        ((float)(view->rules.magazine - (own ? turn->size : turn->their_size)) + 1) / turns,
        cards,
        disorder / (cards + 3)};
    for (int i = 0; i < 7; i++) write_steps(bytes[i], 4, values[i], STEPS_OF[i]);
}

/* How likely each rank is to be among a hand's unseen cards. */
static void find_chances(const Unseen *hand, float chances[16]) {
    float absent[16], copies[16] = {0};
    for (int rank = 0; rank < 16; rank++) absent[rank] = 1;
    for (int i = 0, size = 0; i < hand->size; i++, size--) {
        if (!i || hand->pools[i] != hand->pools[i - 1]) {
            size = hand->pools[i]->size;
            for (int rank = 0; rank < RANKS; rank++) copies[rank] = hand->pools[i]->copies[rank];
        }
        float share = 1 / (float)size;
#pragma GCC unroll 1 /* or it isn't made into vector instructions */
        for (int rank = 0; rank < 16; rank++) {
            float missed = 1 - copies[rank] * share;
            absent[rank] *= (missed + fabsf(missed)) / 2; /* at least 0 */
        }
    }
    for (int rank = 0; rank < 16; rank++) chances[rank] = 1 - absent[rank];
}

static void write_pools(Row *row, const Sight *sight, float chances[3][16]) {
    const Pool *deal = sight->deal;
    for (int i = 0; i < 3; i++) {
        find_chances(&sight->coming[i], chances[i]);
        for (int rank = 0; rank < RANKS; rank++) row->coming[i][rank] = (Byte)(3 * chances[i][rank] + 0.5f);
    }
    float scale = 10 / (float)MAX(1, deal->size);
    for (int rank = 0; rank < RANKS; rank++)
        row->deal[rank] = (Byte)MIN(4, deal->copies[rank] * scale + 0.5f);
}

static void write_blocks(Row *row, int team, int card, const Centre *centre, const Ranks dug[2]) {
    memset(row->lacking[team], 0, sizeof row->lacking[team]), row->blocked[team] = 0;
    if (card == NO_RANK) return;
    Ranks takes = centre->takes, way = way_to(card, takes), built = playable(takes, dug[!team]);
    int nearest = card - rank_count(way);
    bool alone = nearest != ACE && centre->tops[nearest - 1] == 1;
    const Ranks centres[] = {takes, takes & ~((Ranks)alone << nearest), built};
    for (int i = 0; i < 3; i++)
        row->lacking[team][i][MIN(4, rank_count(way_to(card, centres[i]) & ~dug[team]))] = 1;
    row->blocked[team] = (built & dug[!team]) >> card & 1;
}

/* The inputs that depend on where the mover's line ends. */
static void write_outcome(Row *row, const Estimator *self, const Outcome *outcome, float chances[3][16]) {
    static const float LIKELY[] = {0.01f, 0.05f, 0.15f, 0.3f, 0.5f, 0.8f}, LACKING[] = {1, 2, 3, 5};
    const Sight *sight = self->sight;
    const Turn *turn = &self->turn;
    Ranks takes = outcome->centre.takes;
    const Pile *piles[] = {outcome->piles, turn->their_piles};
    const int cards[] = {outcome->kind == OUTCOME_MAGAZINE ? NO_RANK : turn->card, turn->their_card};
    const Ranks dug[] = {dig(takes, hand_ranks(outcome->hand), piles[0], turn->pile_count),
                         dig(takes, hand_ranks(sight->later[0]), piles[1], turn->pile_count)};
    for (int i = 0; i < 3; i++) {
        int card = cards[i % 2];
        float all = card != NO_RANK;
        if (card != NO_RANK) EACH_RANK(rank, way_to(card, takes) & ~dug[i % 2]) all *= chances[i][rank];
        write_steps(row->supplies[i], 6, all, LIKELY);
        for (int j = 0; j < WINDOW; j++) row->around[i][j] = card > j ? row->coming[i][card - 1 - j] : 0;
    }
    float scale = 6 / (float)MAX(1, sight->deal->size);
    for (int team = 0; team < 2; team++) {
        write_blocks(row, team, cards[team], &outcome->centre, dug);
        int copies[RANKS] = {0};
        for (int rank = 0, lacking = 0; rank < RANKS; lacking += !(dug[team] >> rank++ & 1)) {
            if (takes >> rank & 1) lacking = 0;
            copies[lacking] += sight->deal->copies[rank];
        }
        for (int i = 0, sum = 0; i < 4; i++)
            row->next_card[team][i] = (Byte)((float)(sum += copies[i]) * scale + 0.5f);
        Ranks held = dug[team] | hand_ranks(sight->later[1 + team]);
        bool known = sight->later[1 + team] && cards[team] != NO_RANK;
        int lacking = known ? 1 + rank_count(way_to(cards[team], takes) & ~held) : 0;
        write_steps(row->later_lacking[team], 4, (float)lacking, LACKING);
    }
}

void estimator_start(Estimator *self, const Sight *sight) {
    static const float MAGAZINES[] = {3, 6, 12, 30}, TURNS[] = {2, 4, 8, 16};
    const View *view = &sight->view;
    self->sight = sight;
    turn_start(&self->turn, NULL, view);
    Pile *level = self->levels;
    for (int i = 0; i < self->turn.pile_count; i++, level++) {
        const Cards *cards = &view->piles[pile_place(view, view->seat, i)];
        self->piles[i] = level, *level = (Pile){0};
        for (int j = 0; j < cards->size; j++, level++) level[1] = pile_with(*level, cards->ranks[j]);
    }
    Encoder *encoder = &self->network->encoder;
    encoder_start(encoder, &self->turn);
    encoder->their_hand = sight->later[0];
    for (int rank = 0; rank < RANKS; rank++) encoder->unseen[rank] = sight->all.copies[rank];
    Row *row = &self->row;
    for (int i = 0; i < 2; i++) {
        write_habits(row->habits[i], &sight->habits[i], &self->turn, !i);
        for (int rank = 0; rank < RANKS; rank++)
            row->later[i][rank] = hand_copies(sight->later[1 + i], rank);
    }
    for (int i = 0; i < 4; i++) {
        row->short_magazine[i] = view->rules.magazine <= MAGAZINES[i];
        row->turns_left[i] = view->rules.turn_limit - view->turn < TURNS[i];
    }
}

/* ---- The estimate ---- */

enum { WINNING = 6 }; /* What a line that wins adds to the lead. Weak bots miss some. */

/* A card of lead counts for more, the fewer cards are left to race through. */
static double slope_for(int size, int their_size) {
    return 0.85 / sqrt(MIN(size, their_size) + 0.25 * MAX(size, their_size) + 2);
}

Estimate estimate_chance(Estimator *self, Row *row) {
    const View *view = &self->sight->view;
    Turn *turn = &self->turn;
    Encoder *encoder = &self->network->encoder;
    int card = view->magazine_tops[view->seat % 2], their_card = view->magazine_tops[1 - view->seat % 2];
    if (card != turn->card || their_card != turn->their_card)
        for (int kind = 0; kind < 3; kind++) encoder->rows[kind].scene = 0;
    turn->card = card, turn->their_card = their_card;

    Outcome start = {
        .kind = OUTCOME_DRAW, .stock = view->stock, .hand = view->hand, .centre = view->centre};
    for (int i = 0; i < turn->pile_count; i++)
        start.piles[i] = self->piles[i][view->piles[pile_place(view, view->seat, i)].size];
    Estimate best = {.slope = slope_for(turn->size, turn->their_size)};
    Hunt hunts[GOALS + 1];
    for (int goal = 0; goal < GOALS; goal++) {
        Hunt *hunt = &hunts[goal];
        hunt->estimator = self, hunt->goal = goal, hunt->nodes = hunt->count = 0;
        hunt->lines = goal == OUTCOME_MAGAZINE ? LINES : 1;
        hunt_from(hunt, &start, 0);
        best.found |= (unsigned)(self->row.found[goal] = hunt->count > 0) << goal;
        if (goal == OUTCOME_MAGAZINE && hunt->count && turn->size == 1) break;
    }
    bool wins = best.found & 1 && turn->size == 1;
    if (wins) hunts[OUTCOME_DRAW].count = self->row.found[OUTCOME_DRAW] = 0;
    hunts[NO_LINE].count = self->row.no_line = !best.found, hunts[NO_LINE].ends[0] = start;

    float chances[3][16];
    write_pools(&self->row, self->sight, chances);
    double top = -INFINITY;
    for (int goal = 0; goal <= GOALS; goal++)
        for (const Outcome *end = hunts[goal].ends; end < hunts[goal].ends + hunts[goal].count; end++) {
            self->row.common = *encode(encoder, end);
            write_outcome(&self->row, self, end, chances);
            double lead = lead_after(turn, end->kind) + WINNING * wins;
            double value = lead + network_gain(self->network, goal, &self->row.common);
            if (value <= top) continue;
            top = value, best.lead = lead;
            if (row) *row = self->row;
        }
    best.chance = 1 / (1 + exp(-best.slope * top));
    return best;
}
