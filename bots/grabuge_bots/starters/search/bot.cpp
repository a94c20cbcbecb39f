// A Grabuge bot that searches. The core lists the ways to play a turn, and `worth` chooses one.
// core/grabuge.h is the core's manual, and core/cards.h has the estimates for a judge.
// Standard output belongs to the referee, so log to std::cerr.

#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>

#include "core/grabuge.h"

// ---- Your bot ----------------------------------------------------------------------------------

// The options that `main` declares. Try --option Threat=0, or let `grabuge-arena tune` find one.
std::map<std::string, int> options = {{"Threat", 60}, {"Nodes", 100}};

// What an outcome is worth to the team, in magazine cards. Improve this.
double worth(const Turn& turn, const Outcome& outcome, double threat) {
    // A plan plays the magazine card, or empties the hand and draws, or ends the turn.
    double value = outcome.kind == OUTCOME_MAGAZINE ? 1.5 : outcome.kind == OUTCOME_DRAW ? 1 : 0;
    value -= 0.2 * hand_size(outcome.hand);
    for (int i = 0; i < turn.pile_count; i++) value -= 0.01 * outcome.piles[i].disorder;

    // The ranks that each team could dig out, and those that the opponents' card still needs.
    Ranks takes = outcome.centre.takes;
    Ranks ours = dig(takes, hand_ranks(outcome.hand), outcome.piles, turn.pile_count);
    Ranks theirs = dig(takes, 0, turn.their_piles, turn.pile_count);
    int lacking = rank_count(way_to(turn.their_card, takes) & ~theirs);
    return value + 0.03 * rank_count(ours) - threat / (1 << lacking);
}

bool judge(void*, const Turn* turn, const Outcome* outcomes, int count, double* values) {
    double threat = options["Threat"] / 100.0;
    for (int i = 0; i < count; i++) values[i] = worth(*turn, outcomes[i], threat);
    return true;
}

// The core's functions return what went wrong, or else null.
void check(const char* problem) {
    if (problem) throw std::runtime_error(problem);
}

// Returns the best plan's moves.
std::string choose(Search* search, const View& view, long time_ms) {
    Player player = {judge, nullptr, options["Nodes"]};
    check(search_plans(search, &view, &player, 1, time_ms / 1000.0 / 20));
    char reason[REASON_TEXT], moves[PLAN_TEXT];
    plan_reason(search_plan(search, 0), &view, reason);
    std::cout << "info " << reason << '\n';  // A replay shows this beside the moves.
    plan_text(search_plan(search, 0), moves);
    return moves;
}

// ---- The protocol ------------------------------------------------------------------------------

int main() try {
    std::unique_ptr<Search, decltype(&search_free)> search(search_new(), search_free);
    if (!search) throw std::bad_alloc();
    Rules rules{};
    std::string position;

    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        std::string word;
        std::map<std::string, std::string> values;
        words >> word;
        for (std::string key, value; words >> key >> value;) values[key] = value;

        if (word == "grabuge") {
            std::cout << "id name mine\n"
                      << "option name Threat type spin default " << options["Threat"]
                      << " min 0 max 300\n"
                      << "option name Nodes type spin default " << options["Nodes"]
                      << " min 1 max 100000\n"
                      << "grabugeok 1" << std::endl;
        } else if (word == "setoption") {
            options[values["name"]] = std::stoi(values["value"]);
        } else if (word == "newgame") {
            rules.magazine = std::stoi(values["magazine"]);
            rules.turn_limit = std::stoi(values["limit"]);
            rules.single_discard = values["discard"] == "one";
            rules.talk_forfeits = values["talk"] == "forfeit";
        } else if (word == "isready") {
            std::cout << "readyok" << std::endl;
        } else if (word == "position") {
            position = line;
        } else if (word == "go") {
            View view;
            check(view_parse(&view, &rules, position.c_str()));
            std::string moves = choose(search.get(), view, std::stol(values["time"]));
            std::cout << "bestmove " << values["id"] << ' ' << moves << std::endl;
        } else if (word == "quit") {
            break;
        }
        // Any other line may be ignored. `seen` tells every move made, if you want a memory.
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
