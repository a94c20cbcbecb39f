/* Every position that the mover can reach by playing to the centre, up to the next hidden card.

   The search goes one card deeper at a time, so transpositions meet in one layer and merge there.
   A layer that is too wide keeps its most promising positions. */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <time.h>

#include "search.h"

enum { MOST_CHILDREN = HAND_SIZE + TEAM_PILES };
enum { LAYER_SHARE = 6 }; /* Each layer may take this fraction of the nodes that are left. */
enum { HUNT_FACTOR = 8 }; /* A node of the hunt is never judged, so it is this much cheaper. */

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool is_late(const Plays *plays) {
    return plays->deadline < INFINITY && seconds_now() >= plays->deadline;
}

void turn_start(Turn *turn, Outcome *outcome, const View *view) {
    int team = view->seat % 2;
    turn->view = view, turn->judged = 0, turn->pile_count = 2 * view->rules.players;
    turn->card = view->magazine_tops[team], turn->their_card = view->magazine_tops[1 - team];
    turn->size = view->magazine_sizes[team], turn->their_size = view->magazine_sizes[1 - team];
    for (int i = 0; i < turn->pile_count; i++)
        turn->their_piles[i] = pile_of(&view->piles[pile_place(view, view->seat + 1, i)]);
    if (!outcome) return;
    *outcome = (Outcome){
        .kind = OUTCOME_DRAW, .stock = view->stock, .hand = view->hand, .centre = view->centre};
    for (int i = 0; i < turn->pile_count; i++)
        outcome->piles[i] = pile_of(&view->piles[pile_place(view, view->seat, i)]);
}

static Node first_node(Plays *plays, const View *view) {
    Node node = {.hand = view->hand, .centre = view->centre, .stock = view->stock};
    Level *level = plays->levels;
    for (int i = 0; i < plays->turn.pile_count; i++, level++) {
        const Cards *cards = &view->piles[pile_place(view, view->seat, i)];
        plays->piles[i] = level, node.heights[i] = cards->size;
        *level = (Level){0};
        for (const uint8_t *card = cards->ranks; card < cards->ranks + cards->size; card++, level++)
            level[1] = (Level){pile_with(level->pile, *card), hash_with(level->hash, *card)};
    }
    return node;
}

/* Of two partners' piles that are alike, either will do. So with two of one's own. */
static bool repeats_a_pile(const Plays *plays, const Node *node, int pile) {
    for (int i = pile < SEAT_PILES ? 0 : SEAT_PILES; i < pile; i++)
        if (level_at(plays, node, i)->hash == level_at(plays, node, pile)->hash) return true;
    return false;
}

static Node *add_child(Plays *plays, int parent, uint64_t key, int rank, Move move) {
    Node *child = &plays->found.items[plays->found.count++];
    *child = plays->lines.items[parent];
    child->key = key, child->parent = parent, child->move = move;
    centre_build(&child->centre, rank);
    if (rank == KING) child->stock += RANKS;
    return child;
}

/* Add to `found` the children of a line that are not in `seen`. */
static bool add_children(Plays *plays, int parent) {
    const Node *node = &plays->lines.items[parent];
    /* A line stops once the magazine card fits: whatever could be played before it can be played
       after it, knowing the next one. */
    if (reaches_magazine(plays, node) || (node->stock && !node->hand)) return true;
    if (!RESERVE(plays->found, MOST_CHILDREN) || !table_reserve(&plays->seen, MOST_CHILDREN))
        return false;
    EACH_RANK(rank, hand_ranks(node->hand) & node->centre.takes) {
        uint64_t key = node->key + mix(rank);
        Move move = {.kind = MOVE_HAND, .rank = rank};
        if (table_is_new(&plays->seen, key))
            add_child(plays, parent, key, rank, move)->hand -= hand_of(rank);
    }
    for (int i = 0; i < plays->turn.pile_count; i++) {
        int rank = pile_card(level_at(plays, node, i)->pile, 0);
        if (!(node->centre.takes << 1 >> (rank + 1) & 1) || repeats_a_pile(plays, node, i)) continue;
        uint64_t key = node->key + mix(RANKS + i);
        int seat = pile_place(plays->turn.view, plays->turn.view->seat, i) / SEAT_PILES;
        Move move = {.kind = MOVE_TABLE, .seat = seat, .pile = i % SEAT_PILES};
        if (table_is_new(&plays->seen, key)) add_child(plays, parent, key, rank, move)->heights[i]--;
    }
    return true;
}

enum { MISSING_RANK = 1 << 16 };

/* Less is better: first the ranks that the way to the magazine card lacks, then the cards left. */
static int distance(const Plays *plays, const Node *node) {
    Pile piles[TEAM_PILES];
    for (int i = 0; i < plays->turn.pile_count; i++) piles[i] = level_at(plays, node, i)->pile;
    Ranks takes = node->centre.takes, in_hand = hand_ranks(node->hand);
    Ranks way = way_to(plays->turn.card, takes);
    Ranks held = dig(takes, in_hand, piles, plays->turn.pile_count);
    int missing = rank_count(way & ~held), stuck = rank_count(in_hand & ~playable(takes, held));
    int cards = hand_size(node->hand) + stuck + (missing ? 0 : rank_count(way));
    return missing * MISSING_RANK + (cards << 8) + RANKS - rank_count(held);
}

/* Keep the nearest of `found`, but one for each hand and centre before any gets a second. */
static bool keep_most_promising(Plays *plays, int width) {
    int count = plays->found.count;
    table_clear(&plays->seen);
    if (!RESERVE(plays->order, count) || !RESERVE(plays->numbers, count) ||
        !table_reserve(&plays->seen, count))
        return false;
    Ranked *order = plays->order.items;
    int *taken = memset(plays->numbers.items, 0, count * sizeof(int));
    for (int i = 0; i < count; i++)
        order[i] = (Ranked){.merit = -distance(plays, &plays->found.items[i]), .index = i};
    keep_best(order, count, count);
    for (int i = 0; i < count; i++) {
        const Node *node = &plays->found.items[order[i].index];
        order[i].merit = -taken[table_number(&plays->seen, mix(node->hand) + centre_key(&node->centre))]++;
    }
    keep_best(order, count, width);
    for (int i = 0; i < width; i++)
        plays->lines.items[plays->lines.count++] = plays->found.items[order[i].index];
    return true;
}

/* The hunt's order among equally near positions: that of their hands, then centres, as text. */
static bool precedes(const Node *a, const Node *b) {
    char first[MOST_CARDS + 1], second[MOST_CARDS + 1];
    if (a->hand != b->hand) hand_text(a->hand, first), hand_text(b->hand, second);
    else centre_text(&a->centre, first), centre_text(&b->centre, second);
    return strcmp(first, second) < 0;
}

/* Put on the stack those of `found` from which `dig` sees a route, with the nearest on top. */
static void push_found(Plays *plays) {
    int *top = plays->numbers.items + plays->numbers.count, distances[MOST_CHILDREN], kept = 0;
    for (const Node *node = plays->found.items; plays->found.count; plays->found.count--, node++) {
        int own = distance(plays, node), place = kept;
        if (own >= MISSING_RANK) continue;
        for (; place; place--) {
            int other = distances[place - 1];
            if (own < other || (own == other && precedes(node, &plays->lines.items[top[place - 1]])))
                break;
            top[place] = top[place - 1], distances[place] = other;
        }
        top[place] = plays->lines.count, distances[place] = own, kept++;
        plays->lines.items[plays->lines.count++] = *node;
    }
    plays->numbers.count += kept;
}

/* Look for a route to the magazine card that a narrowed layer dropped, depth first. It becomes the
   last line, and the positions on its way lie beyond the end of `lines`. */
static bool hunt(Plays *plays, int nodes) {
    int route = plays->lines.count;
    bool found = false;
    if (!RESERVE(plays->numbers, 1) || !RESERVE(plays->lines, 1)) return false;
    plays->lines.count++, plays->found.count = 0;
    plays->numbers.items[plays->numbers.count++] = 0;
    table_clear(&plays->seen);
    while (!found && plays->numbers.count && plays->seen.count < nodes && !is_late(plays)) {
        int line = plays->numbers.items[--plays->numbers.count];
        plays->lines.items[route] = plays->lines.items[line];
        found = reaches_magazine(plays, &plays->lines.items[line]);
        if (!add_children(plays, line) || !RESERVE(plays->lines, MOST_CHILDREN) ||
            !RESERVE(plays->numbers, MOST_CHILDREN))
            return false;
        push_found(plays);
    }
    plays->lines.count = route + found;
    return true;
}

bool explore(Plays *plays, const View *view, int nodes) {
    turn_start(&plays->turn, NULL, view);
    plays->lines.count = plays->numbers.count = 0;
    if (!RESERVE(plays->lines, 1)) return false;
    plays->lines.items[plays->lines.count++] = first_node(plays, view);
    if (view->phase != PHASE_PLAY) return true;
    bool whole = true;
    for (int line = 0; line < plays->lines.count;) {
        plays->found.count = 0;
        table_clear(&plays->seen);
        while (line < plays->lines.count)
            if (!add_children(plays, line++)) return false;
        int found = plays->found.count;
        int width = found < 2 || is_late(plays) ? 1 : MAX(1, (nodes - line) / LAYER_SHARE);
        if (!RESERVE(plays->lines, MIN(found, width))) return false;
        if (found > width) {
            whole = false;
            if (!keep_most_promising(plays, width)) return false;
        } else
            for (int i = 0; i < found; i++) plays->lines.items[plays->lines.count++] = plays->found.items[i];
    }
    for (int i = 0; i < plays->lines.count && !whole; i++)
        whole = reaches_magazine(plays, &plays->lines.items[i]);
    return whole || hunt(plays, nodes * HUNT_FACTOR);
}
