// A Grabuge bot. Its play is all in `choose`; the rest speaks the protocol.
// Standard output belongs to the referee, so log to std::cerr.

#include <algorithm>
#include <array>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

// A card is its index here: the ace is 1, and the king 13.
constexpr std::string_view RANKS = "-A23456789TJQK";
constexpr std::string_view PILES = "abcd";

using Card = int;
using Cards = std::vector<Card>;
using Words = std::vector<std::string>;

// The settings of one game. A process plays many games, in different seats.
struct Game {
    int players;
    int seat;  // Even seats are team 0, and odd seats team 1.
    int dealer;
    int decks;
    int magazine;        // the cards dealt to each magazine
    bool one_discard;    // whether a turn ends with its first discard
    int limit;           // the last turn
    bool talk_forfeits;  // whether a foul `say` loses the game
    int seed;            // Seed your random choices with it, and your games will repeat.
};

// The first team to play all of its magazine wins.
struct Magazine {
    Card top;
    int size;
};

enum class Phase { Play, Discard, Penalty };

// All that the seat can see.
struct Position {
    int seat;
    int turn;
    Phase phase;
    Cards hand;                                // ascending
    Cards centre;                              // the top card of each pile, ascending
    std::vector<Magazine> magazines;           // by team
    std::vector<std::array<Cards, 4>> tables;  // by seat, then pile, each from bottom to top
    std::vector<int> hands;                    // how many cards each seat holds
    int stock;
    int idle;
};

// ---- Your bot ----------------------------------------------------------------------------------

// The option Stack: a pile counts as this much shorter if a discard would continue it, as a 7
// does a 7 or an 8. Try --option Stack=5, or let `grabuge-arena tune` find a value.
int stack = 0;

int cost(const Cards& pile, Card card) {
    const bool continues = !pile.empty() && (pile.back() == card || pile.back() == card + 1);
    return static_cast<int>(pile.size()) - (continues ? stack : 0);
}

// Returns one of `legal`, or several moves with spaces between.
//
// m plays the magazine's card to the centre, h7 a seven from the hand, and t2b the top of
// seat 2's pile b. d7a discards a seven on your pile a, and end ends the turn.
std::string choose([[maybe_unused]] const Game& game, const Position& position, const Words& legal,
                   [[maybe_unused]] long long time_ms) {
    // Plays come before discards in `legal`, and the magazine's is the first of all.
    if (legal.front()[0] != 'd') {
        std::cout << "info the first play\n";  // A replay shows this beside the move.
        return legal.front();
    }

    // Nothing can be played, so discard the highest card on the shortest pile.
    const Card card = position.hand.back();
    const auto& piles = position.tables[position.seat];
    std::size_t pile = 0;
    for (std::size_t i = 1; i < piles.size(); ++i) {
        if (cost(piles[i], card) < cost(piles[pile], card)) pile = i;
    }
    std::cout << "info pile cost " << cost(piles[pile], card) << '\n';
    return {'d', RANKS[card], PILES[pile]};
}

// ---- The protocol ------------------------------------------------------------------------------

using Values = std::map<std::string, std::string>;

Words split(const std::string& text, char separator) {
    Words parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
    return parts;
}

Values pairs(const Words& words) {
    Values values;
    for (std::size_t i = 1; i < words.size(); i += 2) values[words[i - 1]] = words[i];
    return values;
}

Card parse_card(char rank) { return static_cast<Card>(RANKS.find(rank)); }

Cards parse_cards(const std::string& text) {
    Cards cards;
    for (char rank : text) {
        if (rank != '-') cards.push_back(parse_card(rank));
    }
    return cards;
}

Game parse_game(const Values& values) {
    Game game{};
    game.players = std::stoi(values.at("players"));
    game.seat = std::stoi(values.at("seat"));
    game.dealer = std::stoi(values.at("dealer"));
    game.decks = std::stoi(values.at("decks"));
    game.magazine = std::stoi(values.at("magazine"));
    game.one_discard = values.at("discard") == "one";
    game.limit = std::stoi(values.at("limit"));
    game.talk_forfeits = values.at("talk") == "forfeit";
    game.seed = std::stoi(values.at("seed"));
    return game;
}

Phase parse_phase(const std::string& text) {
    if (text == "penalty") return Phase::Penalty;
    return text == "discard" ? Phase::Discard : Phase::Play;
}

Position parse_position(const Values& values) {
    Position position{};
    position.seat = std::stoi(values.at("seat"));
    position.turn = std::stoi(values.at("turn"));
    position.phase = parse_phase(values.at("phase"));
    position.hand = parse_cards(values.at("hand"));
    position.centre = parse_cards(values.at("centre"));
    for (const auto& magazine : split(values.at("magazines"), ',')) {
        position.magazines.push_back({parse_card(magazine[0]), std::stoi(magazine.substr(2))});
    }
    for (const auto& table : split(values.at("tables"), ',')) {
        const Words piles = split(table, '/');
        auto& parsed = position.tables.emplace_back();
        for (std::size_t i = 0; i < parsed.size(); ++i) parsed[i] = parse_cards(piles.at(i));
    }
    for (const auto& size : split(values.at("hands"), ',')) {
        position.hands.push_back(std::stoi(size));
    }
    position.stock = std::stoi(values.at("stock"));
    position.idle = std::stoi(values.at("idle"));
    return position;
}

int main() {
    std::ios::sync_with_stdio(false);
    Game game{};
    Position position{};
    Words legal;

    for (std::string line; std::getline(std::cin, line);) {
        const Words words = split(line, ' ');
        if (words.empty()) continue;
        const std::string& word = words.front();
        const Words rest(words.begin() + 1, words.end());
        if (word == "grabuge") {
            std::cout << "id name mine\n"
                      << "option name Stack type spin default 0 min 0 max 20\n"
                      << "grabugeok 1" << std::endl;
        } else if (word == "setoption") {
            const Values values = pairs(rest);
            if (values.at("name") == "Stack") stack = std::stoi(values.at("value"));
        } else if (word == "newgame") {
            game = parse_game(pairs(rest));
        } else if (word == "isready") {
            std::cout << "readyok" << std::endl;
        } else if (word == "position") {
            position = parse_position(pairs(rest));
        } else if (word == "legal") {
            legal = rest;
        } else if (word == "go" && (legal.empty() || position.tables.empty())) {
            const char* missing = legal.empty() ? "legal" : "position";
            std::cerr << "no \"" << missing << "\" line came before \"go\"\n";
        } else if (word == "go") {
            const Values values = pairs(rest);
            const std::string moves = choose(game, position, legal, std::stoll(values.at("time")));
            std::cout << "bestmove " << values.at("id") << ' ' << moves << std::endl;
            legal.clear();
        } else if (word == "quit") {
            break;
        }
        // Any other line may be ignored. `seen` tells every move made, if you want a memory.
    }
}
