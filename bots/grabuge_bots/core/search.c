/* Choosing a plan: the moves up to the next hidden card whose outcome a judge likes best.

   Each line of plays.c gives one outcome. From the best of those that end the turn, the search
   then changes the discards for as long as that helps. */
#include "search.h"

#include <math.h>

#include "discards.h"

enum { BATCH = 256, NODES_A_CLIMBER = 100 };
static const double DISCARD_GAIN = 0.5; /* A better layout is seldom worth more than this. */
static const char NO_MEMORY[] = "the search ran out of memory";

/* An outcome, as the first way to it that was found. */
typedef struct {
    Layout layout;
    double value;
    int kind, line;
    int round; /* the last in which it climbed */
} Choice;

struct Search {
    Plays plays;
    const Player *player;
    const char *problem;
    double top_value;
    LIST(Choice) choices;
    Table outcomes; /* numbers the choices */
    LIST(Ranked) climbers;
    LIST(int) steps; /* for each climber: its choice, the choices near it, then -1 */
    LIST(Plan) plans;
    LIST(Ranked) best; /* the order of `plans` */
    Outcome batch[BATCH];
    View after_penalty;
};

Search *search_new(void) { return calloc(1, sizeof(Search)); }

void search_free(Search *search) {
    if (!search) return;
    Plays *plays = &search->plays;
    free(plays->lines.items), free(plays->found.items), free(plays->order.items);
    free(plays->numbers.items), free(plays->seen.slots);
    free(search->choices.items), free(search->outcomes.slots), free(search->climbers.items);
    free(search->steps.items), free(search->plans.items), free(search->best.items);
    free(search);
}

static void write_outcome(const Plays *plays, const Choice *choice, Outcome *outcome) {
    const Node *node = &plays->lines.items[choice->line];
    outcome->kind = choice->kind, outcome->stock = node->stock;
    outcome->hand = choice->layout.kept, outcome->centre = node->centre;
    if (choice->kind == OUTCOME_MAGAZINE) {
        centre_build(&outcome->centre, plays->turn.card);
        if (plays->turn.card == KING) outcome->stock += RANKS;
    }
    for (int i = 0; i < plays->turn.pile_count; i++) outcome->piles[i] = level_at(plays, node, i)->pile;
    for (int i = 0; i < SEAT_PILES; i++) {
        uint32_t added = choice->layout.added[i];
        for (int depth = outcome->laid[i] = added_count(added); depth--;)
            outcome->piles[i] = pile_with(outcome->piles[i], added_card(added, depth));
    }
}

/* Give a value to each choice that has none. */
static bool judge_new_choices(Search *search) {
    Turn *turn = &search->plays.turn;
    while (turn->judged < search->choices.count) {
        Choice *choices = search->choices.items + turn->judged;
        int count = MIN(BATCH, search->choices.count - turn->judged);
        double values[BATCH];
        for (int i = 0; i < count; i++) write_outcome(&search->plays, &choices[i], &search->batch[i]);
        if (!search->player->judge(search->player->context, turn, search->batch, count, values))
            return search->problem = "the judge gave up", false;
        for (int i = 0; i < count; i++) {
            if (!isfinite(values[i])) return search->problem = "the judge gave no finite value", false;
            choices[i].value = values[i], search->top_value = MAX(search->top_value, values[i]);
        }
        turn->judged += count;
    }
    return true;
}

static bool reserve_choices(Search *search, int more) {
    return RESERVE(search->choices, more) && table_reserve(&search->outcomes, more);
}

/* The number of the choice with this outcome, which is added if it is new. The cards in the hand
   and the piles tell what was played, so the centre needn't be in the key. */
static int offer(Search *search, int kind, int line, const Layout *layout) {
    const Plays *plays = &search->plays;
    const Node *node = &plays->lines.items[line];
    uint64_t key = mix(layout->kept + ((uint64_t)kind << 60) + ((uint64_t)1 << 63));
    int i = 0;
    if (kind == OUTCOME_END) /* Layouts that differ only in the piles' letters are judged once. */
        for (; i < SEAT_PILES; i++) {
            uint64_t hash = level_at(plays, node, i)->hash;
            for (int depth = added_count(layout->added[i]); depth--;)
                hash = hash_with(hash, added_card(layout->added[i], depth));
            key += hash;
        }
    for (; i < plays->turn.pile_count; i++)
        key += level_at(plays, node, i)->hash * (0x9E3779B97F4A7C15 * (2 * (uint64_t)i + 1));
    int number = table_number(&search->outcomes, key);
    if (number == search->choices.count)
        search->choices.items[search->choices.count++] =
            (Choice){.layout = *layout, .kind = kind, .line = line};
    return number;
}

/* Offer the outcome of each line. Returns the choice that wins the game, or NULL. */
static Choice *offer_lines(Search *search) {
    const Plays *plays = &search->plays;
    const View *view = plays->turn.view;
    for (int line = 0; line < plays->lines.count; line++) {
        const Node *node = &plays->lines.items[line];
        Layout layout = {.kept = node->hand};
        if (reaches_magazine(plays, node) && view->phase == PHASE_PLAY) {
            int number = offer(search, OUTCOME_MAGAZINE, line, &layout);
            if (plays->turn.size == 1) return &search->choices.items[number];
        } else if (node->stock && !node->hand) {
            offer(search, OUTCOME_DRAW, line, &layout);
        } else {
            int tops[SEAT_PILES];
            for (int i = 0; i < SEAT_PILES; i++) tops[i] = pile_card(level_at(plays, node, i)->pile, 0);
            layout = first_layout(node->hand, tops, view->rules.single_discard);
            offer(search, OUTCOME_END, line, &layout);
        }
    }
    return NULL;
}

/* Offer the layouts near a choice's, and list them in `steps`. */
static bool offer_near(Search *search, int start) {
    if (!reserve_choices(search, MOST_NEAR) || !RESERVE(search->steps, MOST_NEAR + 2)) return false;
    const Choice *choice = &search->choices.items[start];
    Layout near[MOST_NEAR];
    Layout *end = near_layouts(search->plays.lines.items[choice->line].hand, choice->layout,
                               search->plays.turn.view->rules.single_discard, near);
    search->steps.items[search->steps.count++] = start;
    for (Layout *layout = near; layout < end; layout++)
        search->steps.items[search->steps.count++] = offer(search, OUTCOME_END, choice->line, layout);
    search->steps.items[search->steps.count++] = -1;
    return true;
}

/* Rank the choices of a kind, or of any for -1, in `climbers`. Returns how many are kept. */
static int rank_choices(Search *search, int kind, int most) {
    int count = 0;
    for (int i = 0; i < search->choices.count; i++)
        if (kind < 0 || search->choices.items[i].kind == kind)
            search->climbers.items[count++] = (Ranked){.merit = search->choices.items[i].value, .index = i};
    return keep_best(search->climbers.items, count, most);
}

/* Each climber steps to the best layout near its own. The better half of them go on. */
static bool improve_discards(Search *search, int nodes) {
    if (!RESERVE(search->climbers, search->choices.count)) return false;
    Ranked *climbers = search->climbers.items;
    int count = rank_choices(search, OUTCOME_END, 1 + nodes / NODES_A_CLIMBER);
    int limit = search->choices.count + nodes;
    for (int round = 1; count && search->choices.count < limit && !is_late(&search->plays); round++) {
        int started = search->steps.count = 0;
        for (int i = 0; i < count; i++) {
            Choice *start = &search->choices.items[climbers[i].index];
            if (start->value <= search->top_value - DISCARD_GAIN || start->round == round) continue;
            start->round = round, started++;
            if (!offer_near(search, climbers[i].index)) return false;
        }
        if (!judge_new_choices(search)) return false;
        if (search->plays.turn.view->rules.single_discard) break;
        const Choice *choices = search->choices.items;
        const int *step = search->steps.items;
        for (int i = count = 0; i < started; i++, step++) {
            int best = *step;
            for (; *step >= 0; step++) best = choices[*step].value > choices[best].value ? *step : best;
            if (choices[best].round != round)
                climbers[count++] = (Ranked){.merit = choices[best].value, .index = best};
        }
        count = keep_best(climbers, count, (started + 1) / 2);
    }
    return true;
}

/* Add a choice to `plans`. `given` is the penalty card, or NO_RANK. */
static bool add_plan(Search *search, const Choice *choice, int given) {
    if (!RESERVE(search->plans, 1)) return false;
    const Node *lines = search->plays.lines.items;
    Plan *plan = &search->plans.items[search->plans.count++];
    plan->value = choice->value;
    write_outcome(&search->plays, choice, &plan->outcome);
    Move *end = plan->moves;
    if (given != NO_RANK) *end++ = (Move){.kind = MOVE_PENALTY, .rank = given};
    for (int line = choice->line; line; line = lines[line].parent) end++;
    Move *move = end;
    for (int line = choice->line; line; line = lines[line].parent) *--move = lines[line].move;
    if (choice->kind == OUTCOME_MAGAZINE) *end++ = (Move){.kind = MOVE_MAGAZINE};
    if (choice->kind == OUTCOME_END) {
        const Move *discards = end;
        for (int i = 0; i < SEAT_PILES; i++)
            for (int depth = added_count(choice->layout.added[i]); depth--;)
                *end++ = (Move){MOVE_DISCARD, added_card(choice->layout.added[i], depth), 0, i};
        if (end == discards || (choice->layout.kept && !search->plays.turn.view->rules.single_discard))
            *end++ = (Move){.kind = MOVE_END};
    }
    plan->length = (int)(end - plan->moves);
    return true;
}

/* Add the best plans of a view with no penalty on offer, and count its nodes in `judged`. */
static bool add_plans(Search *search, const View *view, int nodes, int count, int given, int *judged) {
    search->choices.count = 0, search->top_value = -INFINITY;
    table_clear(&search->outcomes);
    if (!explore(&search->plays, view, nodes) || !reserve_choices(search, search->plays.lines.count))
        return false;
    Choice *winner = offer_lines(search);
    if (winner) {
        winner->value = WON, *judged += search->plays.lines.count;
        return add_plan(search, winner, given);
    }
    if (!judge_new_choices(search) || !improve_discards(search, nodes) ||
        !RESERVE(search->climbers, search->choices.count))
        return false;
    *judged += search->choices.count;
    count = rank_choices(search, -1, count);
    for (int i = 0; i < count; i++)
        if (!add_plan(search, &search->choices.items[search->climbers.items[i].index], given))
            return false;
    return true;
}

/* Plan the turn after each card that could be given. Declining is a gift, so it isn't tried. */
static bool add_penalty_plans(Search *search, const View *view, int nodes, int count, int *judged) {
    View *after = &search->after_penalty;
    Ranks cards = hand_ranks(view->hand);
    int team = 1 - view->seat % 2;
    *after = *view;
    after->phase = PHASE_PLAY, after->hand_sizes[view->seat]--, after->magazine_sizes[team]++;
    EACH_RANK(card, cards) {
        after->hand = view->hand - hand_of(card), after->magazine_tops[team] = card;
        if (!add_plans(search, after, nodes / rank_count(cards), count, card, judged)) return false;
    }
    return true;
}

const char *search_plans(Search *search, const View *view, const Player *player, int count,
                         double seconds) {
    search->plans.count = search->best.count = 0;
    if (count < 1 || player->nodes < 1 || player->nodes > MOST_NODES)
        return "count must be from 1, and nodes from 1 to 1000000";
    if (!view->magazine_sizes[0] || !view->magazine_sizes[1]) return "the game is over";
    if (!view->hand && view->stock) return "a seat with no cards would have drawn from the stock";
    search->player = player, search->problem = NO_MEMORY;
    search->plays.deadline = seconds < INFINITY ? seconds_now() + seconds : INFINITY;
    int judged = 0;
    bool done = view->phase == PHASE_PENALTY
                    ? add_penalty_plans(search, view, player->nodes, count, &judged)
                    : add_plans(search, view, player->nodes, count, NO_RANK, &judged);
    if (!done || !RESERVE(search->best, search->plans.count)) return search->problem;
    for (int i = 0; i < search->plans.count; i++) {
        search->plans.items[i].nodes = judged;
        search->best.items[i] = (Ranked){.merit = search->plans.items[i].value, .index = i};
    }
    search->best.count = keep_best(search->best.items, search->plans.count, count);
    if (view->phase == PHASE_PENALTY && search->best.items[0].merit == WON) search->best.count = 1;
    return NULL;
}

const Plan *search_plan(const Search *search, int index) {
    if (index < 0 || index >= search->best.count) return NULL;
    return &search->plans.items[search->best.items[index].index];
}

const char *game_play_plan(Game *game, Search *search, const Player *player) {
    if (game->ending) return "the game is over";
    const char *problem = search_plans(search, &game->view, player, 1, INFINITY);
    if (problem) return problem;
    const Plan *plan = search_plan(search, 0);
    int result = REPLY_GOES_ON;
    for (int i = 0; i < plan->length && result == REPLY_GOES_ON; i++)
        result = game_apply(game, plan->moves[i]);
    return result == REPLY_STOPS ? NULL : "no game leads to this position";
}

const char *game_play_out(Game *game, Search *search, const Player players[2]) {
    const char *problem = NULL;
    while (!game->ending && !problem)
        problem = game_play_plan(game, search, &players[game->view.seat % 2]);
    return problem;
}
