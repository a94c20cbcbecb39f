/* Whole games, and their lessons. selfplay.py compiles this file together with the core. */
#include <math.h>

#include "luck.h"

enum { MOST_NOTES = 2000 };
enum { WILD_SHARE = 8, WILD_FACTOR = 5 }; /* One search in eight has five times the noise. */
enum { REQUEST_SHARE = 3 };               /* One request in three is a lesson for `estimate`. */
enum { NOISE_SPREAD = 74 };               /* that of a uniform byte */

/* A team's player, and how it explores. Only a network can. */
typedef struct {
    Player player;
    double noise; /* the spread of the random weight that each input gets for one search */
} Explorer;

/* How a game is turned into lessons, and where they go. */
typedef struct {
    double lambda, win_bonus;
    int uses_luck;
    uint64_t seed;
    Inputs *inputs; /* with room for `most_lessons` */
    float *gains;
    int count;
} Lessons;

const int most_lessons = 2 * MOST_NOTES;

/* One choice, with values from the side of team 0. */
typedef struct {
    double value, top_value; /* of the plan that was chosen, and of the best that was judged */
    double luck;             /* in the cards that the seat saw first at this request */
    double target;           /* what `value` should have been */
    int lead, sign;          /* `value` is lead + sign * the network's gain */
    int seat, keeps_cards;
    int lesson; /* the index of the outcome's lesson, or -1 for a winning plan */
} Note;

/* The context of `noisy_judge`, for one search. */
typedef struct {
    Evaluator *network;
    double noise;
    double top_value; /* the highest that the network gave, without the noise */
    int8_t weights[PADDED];
} Noisy;

static double network_value(Evaluator *network, const Turn *turn, int kind, const Inputs *inputs) {
    double gain = network_gain(network, kind, inputs);
    return lead_after(turn, kind) + (kind == OUTCOME_END ? -gain : gain);
}

static bool noisy_judge(void *context, const Turn *turn, const Outcome *outcomes, int count,
                        double *values) {
    Noisy *self = context;
    if (!turn->judged) encoder_start(&self->network->encoder, turn);
    for (int i = 0; i < count; i++) {
        const Inputs *inputs = encode(&self->network->encoder, &outcomes[i]);
        double value = network_value(self->network, turn, outcomes[i].kind, inputs);
        int noise = 0;
        for (int j = 0; j < PADDED; j++) noise += ((const Byte *)inputs)[j] * self->weights[j];
        self->top_value = MAX(self->top_value, value);
        values[i] = value + self->noise / NOISE_SPREAD * noise;
    }
    return true;
}

/* Search as `explorer` does. With noise, `top_value` becomes the best that its network saw. */
static const char *search_exploring(Search *search, const View *view, const Explorer *explorer,
                                    uint64_t random, double *top_value) {
    if (!explorer->noise) return search_plans(search, view, &explorer->player, 1, INFINITY);
    Noisy noisy = {explorer->player.context, explorer->noise, -INFINITY, {0}};
    if ((random >> 16) % WILD_SHARE == 0) noisy.noise *= WILD_FACTOR;
    for (int i = 0; i < PADDED; i += 8) memcpy(noisy.weights + i, &(uint64_t){mix(random + i)}, 8);
    Player player = {noisy_judge, &noisy, explorer->player.nodes};
    const char *problem = search_plans(search, view, &player, 1, INFINITY);
    *top_value = noisy.top_value;
    return problem;
}

/* Make all of a plan's moves, and keep `news` up to date. */
static void make_plan(Game *game, const Plan *plan, News *news) {
    int mover = game->view.seat, next = (mover + 1) % game->view.rules.players;
    unsigned empty = (unsigned)!plan->outcome.hand << mover | (unsigned)!game->hands[next] << next;
    for (int i = 0; i < plan->length; i++) game_apply(game, plan->moves[i]);
    news->new_hands &= ~(1u << mover), news->new_card = plan->outcome.kind == OUTCOME_MAGAZINE;
    for (int seat = 0; seat < MOST_SEATS; seat++)
        if (empty >> seat & 1 && game->hands[seat]) {
            news->new_hands |= 1u << seat;
            news->dealt = MAX(0, news->dealt - hand_size(game->hands[seat]));
        }
}

/* Make the mover's plan, and note what the network of team 0 thinks of it. */
static const char *play_noted(Search *search, Game *game, News *news, const Explorer teams[2],
                              Lessons *lessons, uint64_t random, Note *note) {
    const Explorer *mover = &teams[game->view.seat % 2];
    Evaluator *student = teams[0].player.context;
    double value, best = -INFINITY;
    const char *problem = search_exploring(search, &game->view, mover, random, &best);
    if (problem) return problem;
    Plan plan = *search_plan(search, 0);
    Turn turn;
    turn_start(&turn, NULL, &game->view);
    int kind = plan.outcome.kind, side = game->view.seat % 2 ? -1 : 1, lesson = -1;
    if (plan.value == WON) best = value = turn.their_size + lessons->win_bonus;
    else {
        if (mover->player.context != student &&
            (problem = search_exploring(search, &game->view, teams, random, &best)))
            return problem;
        encoder_start(&student->encoder, &turn);
        const Inputs *inputs = encode(&student->encoder, &plan.outcome);
        lessons->inputs[lesson = lessons->count++] = *inputs;
        value = network_value(student, &turn, kind, inputs), best = MAX(best, value);
    }
    double luck = mover_luck(student, game, news, &lessons->inputs[lessons->count]);
    if ((random >> 32) % REQUEST_SHARE == 0)
        lessons->gains[lessons->count++] = best - lead_after(&turn, OUTCOME_DRAW);
    *note = (Note){
        .value = side * value, .top_value = side * best, .luck = side * luck * lessons->uses_luck,
        .lead = side * lead_after(&turn, kind), .sign = kind == OUTCOME_END ? -side : side,
        .seat = game->view.seat, .keeps_cards = kind == OUTCOME_END && plan.outcome.hand,
        .lesson = lesson};
    make_plan(game, &plan, news);
    return NULL;
}

/* Set each note's target by TD(lambda), without the luck, in a game whose value was `final`.

   Each later choice counts as the best that was on offer, so exploring doesn't bias a target.
   A plan that keeps cards skips to that seat's next choice, since no other seat saw them. */
static void label(Note *notes, int n, double final, double lambda) {
    for (Note *end = notes + n, *note = end; note-- > notes;) {
        Note *next = note + 1;
        for (; next < end && note->keeps_cards && next->seat != note->seat; next++)
            note->target += next->top_value - next->value - next->luck;
        if (next == end) note->target += final;
        else note->target += next->top_value - next->luck + lambda * (next->target - next->value);
    }
}

/* Play a new game, and write its lessons. Team 0 is a network with noise, and it learns from both
   teams' plans. */
const char *teach(Search *search, Game *game, const Explorer teams[2], Lessons *lessons) {
    Note notes[MOST_NOTES];
    News news = {.dealt = game->stock.size, .new_hands = (1u << MOST_SEATS) - 1};
    int n = lessons->count = 0;
    for (; !game->ending && n < MOST_NOTES; n++) {
        const char *problem =
            play_noted(search, game, &news, teams, lessons, mix(lessons->seed + n), &notes[n]);
        if (problem) return problem;
    }
    int margin = game->magazines[1].size - game->magazines[0].size;
    label(notes, n, margin + lessons->win_bonus * ((margin > 0) - (margin < 0)), lessons->lambda);
    for (const Note *note = notes; n--; note++)
        if (note->lesson >= 0)
            lessons->gains[note->lesson] = (note->target - note->lead) * note->sign;
    return NULL;
}
