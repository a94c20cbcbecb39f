/* What only the Python kit needs. Each call from Python is dear, so these do several things. */
#include <stdio.h>

#include "routes.h"

const size_t game_size = sizeof(Game), view_size = sizeof(View);

/* Whether this processor can run the build that is called `avx2`. */
bool has_avx2(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
    return false;
#endif
}

/* The best plan for a `position` line: its moves, and on a second line its reason. */
const char *search_reply(Search *search, const Rules *rules, const char *line, const Player *player,
                         double seconds, char text[PLAN_TEXT + REASON_TEXT]) {
    View view;
    const char *problem = view_parse(&view, rules, line);
    if (problem || (problem = search_plans(search, &view, player, 1, seconds))) return problem;
    text = plan_text(search_plan(search, 0), text);
    *text++ = '\n';
    plan_reason(search_plan(search, 0), &view, text);
    return NULL;
}

/* Whether the mover has a route. */
Answer has_route(const View *view, int nodes) {
    Line line;
    return find_route(view, view->seat % 2, view->hand, &nodes, &line);
}

/* Outcomes as lines: the kind, the stock, the hand, the centre and each pile, joined by commas. */
void outcomes_text(const View *view, const Outcome *outcomes, int count, char *text) {
    static const char *const KINDS[] = {"magazine", "draw", "end"};
    for (const Outcome *outcome = outcomes; outcome < outcomes + count; outcome++) {
        text = hand_text(outcome->hand, text + sprintf(text, "%s,%d,", KINDS[outcome->kind], outcome->stock));
        *text++ = ',';
        text = centre_text(&outcome->centre, text);
        for (int i = 0; i < 2 * view->rules.players; i++) {
            const Cards *cards = &view->piles[pile_place(view, view->seat, i)];
            int laid = i < SEAT_PILES ? outcome->laid[i] : 0;
            *text++ = ',';
            for (int j = 0; j < outcome->piles[i].height - laid; j++) *text++ = RANK_NAMES[cards->ranks[j]];
            while (laid--) *text++ = RANK_NAMES[pile_card(outcome->piles[i], laid)];
        }
        *text++ = '\n';
    }
    *text = '\0';
}

/* A plan as two lines: its moves, then its outcome. */
void plan_and_outcome_text(const Plan *plan, const View *view, char *text) {
    text = plan_text(plan, text);
    *text++ = '\n';
    outcomes_text(view, &plan->outcome, 1, text);
}
