/* search/plan.py in C: the plan whose outcome a judge likes best. */
#pragma once
#include "handmade.h"
#include "network.h"
#include "plays.h"

enum { WON = 1000, NODES_A_CLIMB = 100, MOST_CLIMBERS = 1 + MOST_NODES / NODES_A_CLIMB };
enum { MOST_CHOICES = MOST_LINES + MOST_NODES + MOST_CLIMBERS * MOST_NEAR };
static const double DISCARD_GAIN = 0.5;

typedef struct {
    const Network *network; /* or NULL for the judge of `planner` */
    int nodes;
    double impatience; /* what playing on is worth beyond the judge's value */
    double noise;      /* the spread of the random weight that each input gets for one search */
} Player;

typedef struct {
    Plan plan;
    double value, appeal; /* the judge's value, and that with impatience and noise */
} Choice;

/* All the memory of a search. It starts as zeros. */
typedef struct {
    View view;
    Plays plays;
    Encoder encoder;
    Layer layers[3]; /* by kind of outcome */
    const Player *player;
    const int8_t *noise; /* a weight for each input, with a spread of NOISE_SPREAD */
    Choice choices[MOST_CHOICES], *best;
    int count;
    double top_value;
    Table outcomes;
} Search;

enum { NOISE_SPREAD = 74 }; /* that of a uniform byte */

static int lead_after(const View *view, int kind) {
    return view->their_size - view->size + (kind == MAGAZINE);
}

static void judge(Search *search, Choice *choice, const Position *outcome) {
    const Player *player = search->player;
    int kind = choice->plan.kind;
    if (player->network) {
        Layer *layer = &search->layers[kind];
        const Inputs *inputs = encode(&search->encoder, kind, outcome);
        update(layer, player->network, (const Byte *)inputs, search->noise);
        double gained = gain(layer, player->network);
        choice->value = lead_after(&search->view, kind) + (kind == END ? -gained : gained);
        choice->appeal = choice->value + player->noise / NOISE_SPREAD * layer->noise;
    } else choice->appeal = choice->value = handmade_value(&search->view, kind, outcome);
    if (kind != END) choice->appeal += player->impatience;
}

/* The choice with the outcome of `plan`, which is judged if it is new. */
static Choice *offer(Search *search, Plan plan) {
    Position outcome = outcome_of(&search->view, &plan);
    uint64_t key = mix(outcome.hand + ((uint64_t)plan.kind << 60)) + centre_key(&outcome);
    for (int i = 0; i < search->view.pile_count; i++) /* The letters of laid piles don't count. */
        key += mix(outcome.piles[i] + (plan.kind == END && i < 4 ? 0 : mix(i)));
    Choice *choice = &search->choices[intern(&search->outcomes, key, search->count)];
    if (choice == &search->choices[search->count]) {
        choice->plan = plan;
        judge(search, choice, &outcome);
        if (!search->count || choice->value > search->top_value) search->top_value = choice->value;
        if (!search->count++ || choice->appeal > search->best->appeal) search->best = choice;
    }
    return choice;
}

/* Put `choice` among the `n` best so far, of which at most `most` stay. Returns their number. */
static int rank_choice(Choice **best, int n, int most, Choice *choice) {
    int place = n;
    for (; place && best[place - 1]->appeal < choice->appeal; place--)
        best[place] = best[place - 1];
    best[place] = choice;
    return MIN(n + 1, most);
}

static bool among(Choice **choices, int n, const Choice *choice) {
    while (n--)
        if (choices[n] == choice) return true;
    return false;
}

static Choice *best_near(Search *search, Choice *start) {
    Layout near[MOST_NEAR];
    Plan plan = start->plan;
    Layout *end = near_layouts(plan.position->hand, plan.layout, search->view.single, near);
    for (Layout *layout = near; layout < end; layout++) {
        Choice *choice = offer(search, (Plan){END, plan.position, *layout});
        if (choice->appeal > start->appeal) start = choice;
    }
    return start;
}

static void improve_discards(Search *search, int nodes) {
    Choice *climbers[MOST_CLIMBERS + 1], *starts[MOST_CLIMBERS];
    int n = 0, limit = search->count + nodes;
    for (int i = 0; i < search->count; i++)
        if (search->choices[i].plan.kind == END)
            n = rank_choice(climbers, n, 1 + nodes / NODES_A_CLIMB, &search->choices[i]);
    while (n && search->count < limit) {
        int steps = 0;
        for (int i = 0; i < n; i++)
            if (climbers[i]->appeal > search->best->appeal - DISCARD_GAIN &&
                !among(starts, steps, climbers[i]))
                starts[steps++] = climbers[i];
        for (int i = n = 0; i < steps; i++) {
            Choice *best = best_near(search, starts[i]);
            if (!among(starts, steps, best) && !search->view.single)
                n = rank_choice(climbers, n, (steps + 1) / 2, best);
        }
    }
}

/* The player's choice for `search->view`. It lasts until the next search. */
static const Choice *find_plan(Search *search, const Player *player) {
    const View *view = &search->view;
    search->player = player, search->count = 0;
    explore(view, &search->plays, player->nodes);
    int last_step = MOST_NEAR * (1 + player->nodes / NODES_A_CLIMB);
    clear(&search->outcomes, search->plays.count + player->nodes + last_step);
    start_encoding(&search->encoder, view);
    for (int kind = 0; player->network && kind < 3; kind++)
        start_layer(&search->layers[kind], player->network);
    for (int i = 0; i < search->plays.count; i++) {
        const Position *position = &search->plays.lines[i].position;
        Plan plan = {END, position, {0}};
        if (reaches_magazine(view, position)) plan.kind = MAGAZINE;
        else if (position->stock && !position->hand) plan.kind = DRAW;
        else plan.layout = first_layout(position, view->single);
        if (plan.kind == MAGAZINE && view->size == 1) {
            search->choices[0] = (Choice){plan, WON, WON};
            return search->choices;
        }
        offer(search, plan);
    }
    improve_discards(search, player->nodes);
    return search->best;
}
