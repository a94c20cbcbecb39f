/* A Grabuge bot that searches. The core lists the ways to play a turn, and `worth` chooses one.
 * core/grabuge.h is the core's manual, and core/cards.h has the estimates for a judge.
 * Standard output belongs to the referee, so log with fprintf(stderr, ...). */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/grabuge.h"

/* ---- Your bot ------------------------------------------------------------------------------- */

/* The options that `main` declares. Try --option Threat=0, or let `grabuge-arena tune` find one. */
static int threat = 60, nodes = 100;

/* What an outcome is worth to the team, in magazine cards. Improve this. */
static double worth(const Turn *turn, const Outcome *outcome) {
    /* A plan plays the magazine card, or empties the hand and draws, or ends the turn. */
    double value = outcome->kind == OUTCOME_MAGAZINE ? 1.5 : outcome->kind == OUTCOME_DRAW ? 1 : 0;
    value -= 0.2 * hand_size(outcome->hand);
    for (int i = 0; i < turn->pile_count; i++) value -= 0.01 * outcome->piles[i].disorder;

    /* The ranks that each team could dig out, and those that the opponents' card still needs. */
    Ranks takes = outcome->centre.takes;
    Ranks ours = dig(takes, hand_ranks(outcome->hand), outcome->piles, turn->pile_count);
    Ranks theirs = dig(takes, 0, turn->their_piles, turn->pile_count);
    int lacking = rank_count(way_to(turn->their_card, takes) & ~theirs);
    return value + 0.03 * rank_count(ours) - threat / 100.0 / (1 << lacking);
}

static bool judge(void *context, const Turn *turn, const Outcome *outcomes, int count,
                  double *values) {
    (void)context;
    for (int i = 0; i < count; i++) values[i] = worth(turn, &outcomes[i]);
    return true;
}

/* Writes the best plan's moves to `reply`, or returns what went wrong. */
static const char *choose(Search *search, const View *view, long time_ms, char reply[PLAN_TEXT]) {
    Player player = {.judge = judge, .nodes = nodes};
    const char *problem = search_plans(search, view, &player, 1, time_ms / 1000.0 / 20);
    if (problem) return problem;
    char reason[REASON_TEXT];
    plan_reason(search_plan(search, 0), view, reason);
    printf("info %s\n", reason); /* A replay shows this beside the moves. */
    plan_text(search_plan(search, 0), reply);
    return NULL;
}

/* ---- The protocol --------------------------------------------------------------------------- */

enum { MAX_LINE = 65536 };

static bool starts(const char *text, const char *word) {
    size_t size = strlen(word);
    return strncmp(text, word, size) == 0 && strchr(" \r\n", text[size]);
}

/* The text from the value of `key` on, in a line of a word and then keys and values. */
static const char *value(const char *line, const char *key) {
    for (const char *space; (space = strchr(line, ' ')) && (line = strchr(space + 1, ' '));) {
        line++;
        if (starts(space + 1, key)) return line;
    }
    return "";
}

int main(void) {
    static char line[MAX_LINE + 2], reply[PLAN_TEXT];
    static Rules rules;
    static View view;
    const char *problem = "no \"position\" line came before \"go\"";
    Search *search = search_new();
    if (!search) return 1;

    while (fgets(line, sizeof line, stdin) && !starts(line, "quit")) {
        if (starts(line, "grabuge")) {
            puts("id name mine");
            printf("option name Threat type spin default %d min 0 max 300\n", threat);
            printf("option name Nodes type spin default %d min 1 max 100000\n", nodes);
            puts("grabugeok 1");
        } else if (starts(line, "setoption")) {
            if (starts(value(line, "name"), "Threat")) threat = atoi(value(line, "value"));
            if (starts(value(line, "name"), "Nodes")) nodes = atoi(value(line, "value"));
        } else if (starts(line, "newgame")) {
            rules.magazine = atoi(value(line, "magazine"));
            rules.turn_limit = atoi(value(line, "limit"));
            rules.single_discard = starts(value(line, "discard"), "one");
            rules.talk_forfeits = starts(value(line, "talk"), "forfeit");
        } else if (starts(line, "isready")) {
            puts("readyok");
        } else if (starts(line, "position")) {
            problem = view_parse(&view, &rules, line);
        } else if (starts(line, "go")) {
            if (!problem) problem = choose(search, &view, atol(value(line, "time")), reply);
            if (problem) fprintf(stderr, "%s\n", problem);
            else printf("bestmove %ld %s\n", atol(value(line, "id")), reply);
        }
        /* Any other line may be ignored. `seen` tells every move made, if you want a memory. */
        fflush(stdout);
    }
    search_free(search);
    return 0;
}
