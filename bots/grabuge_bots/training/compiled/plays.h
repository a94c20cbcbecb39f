/* search/plays.py in C: the positions that plays to the centre can reach, in the same order. */
#pragma once
#include "game.h"

enum { MOST_NODES = 1000, LAYER_SHARE = 6, HUNT_FACTOR = 8 };
enum { MOST_CHILDREN = HAND_SIZE + TEAM_PILES };
enum { MOST_LINES = MOST_NODES + MOST_CARDS, MOST_FOUND = MOST_LINES * MOST_CHILDREN / 4 };

/* A hash table from keys to numbers. It is emptied by starting a new epoch. */
enum { SLOTS = 1 << 14 };
typedef struct {
    struct { uint64_t key; uint32_t epoch; int number; } slots[SLOTS];
    uint32_t epoch, mask;
} Table;

/* Few `entries` use only the start of the table, which then stays in the processor's cache. */
static void clear(Table *table, int entries) {
    table->epoch++;
    table->mask = MIN(SLOTS, 2 << bit_length(entries)) - 1;
}

/* The number that `key` has, after giving it `number` if it is new. */
static inline int intern(Table *table, uint64_t key, int number) {
    for (uint32_t i = key & table->mask;; i = (i + 1) & table->mask) {
        if (table->slots[i].epoch != table->epoch) {
            table->slots[i].key = key, table->slots[i].epoch = table->epoch;
            return table->slots[i].number = number;
        }
        if (table->slots[i].key == key) return table->slots[i].number;
    }
}

typedef struct {
    Position position;
    uint64_t key; /* a sum over the places that cards were taken from, so order doesn't count */
} Node;

typedef struct {
    Node lines[MOST_LINES], found[MOST_FOUND];
    int count;
    Table seen;
} Plays;

static inline bool reaches_magazine(const View *view, const Position *position) {
    return position->takes >> view->card & 1;
}

static bool repeats_a_pile(const View *view, const Position *position, int index) {
    for (int i = index < 4 ? 0 : 4; i < index; i++)
        if (position->piles[i] == position->piles[index] &&
            position->heights[i] == position->heights[index] &&
            !memcmp(view->cards[i], view->cards[index], position->heights[i]))
            return true;
    return false;
}

/* Write the children of `node` that are not in `seen`, and return how many there are. */
static int children(const View *view, const Node *node, Table *seen, int known, Node *out) {
    const Position *from = &node->position;
    if (reaches_magazine(view, from) || (from->stock && !from->hand)) return 0;
    int n = 0;
    EACH_RANK(rank, ranks(from->hand) & from->takes) {
        uint64_t key = node->key + mix(rank);
        if (intern(seen, key, known + n) != known + n) continue;
        out[n] = (Node){*from, key};
        out[n].position.hand -= one(rank);
        build(&out[n++].position, rank);
    }
    for (int i = 0; i < view->pile_count; i++) {
        if (!(top_bit(from->piles[i]) & from->takes) || repeats_a_pile(view, from, i)) continue;
        uint64_t key = node->key + mix(RANKS + i);
        if (intern(seen, key, known + n) != known + n) continue;
        out[n] = (Node){*from, key};
        Position *child = &out[n++].position;
        child->piles[i] >>= 4;
        if (--child->heights[i] >= 16)
            child->piles[i] |= (Pile)(rank_of(view->cards[i][child->heights[i] - 16]) + 1) << 60;
        build(child, top(from->piles[i]));
    }
    return n;
}

/* Less is better. The ranks that the way to the magazine card lacks count from bit 16. */
static int promise(const View *view, const Position *position) {
    Ranks in_hand = ranks(position->hand), way = way_to(view->card, position->takes);
    Ranks held = dig(position->takes, in_hand, position->piles, view->pile_count);
    int missing = count(way & ~held), stuck = count(in_hand & ~playable(position->takes, held));
    int cards = hand_size(position->hand) + stuck + (missing ? 0 : count(way));
    return missing << 16 | cards << 8 | (RANKS - count(held));
}

static void sort(uint64_t *keys, int n) {
    for (int i = 1; i < n; i++) {
        uint64_t key = keys[i];
        int place = i;
        for (; place && keys[place - 1] > key; place--) keys[place] = keys[place - 1];
        keys[place] = key;
    }
}

static void keep_most_promising(const View *view, Plays *plays, int found, int width) {
    uint64_t order[MOST_FOUND]; /* sort keys that end in an index of 16 bits */
    uint16_t taken[MOST_FOUND];
    for (int i = 0; i < found; i++)
        order[i] = (uint64_t)promise(view, &plays->found[i].position) << 16 | i, taken[i] = 0;
    sort(order, found);
    clear(&plays->seen, found);
    for (int i = 0; i < found; i++) {
        const Position *position = &plays->found[order[i] & 0xFFFF].position;
        uint64_t key = mix(position->hand) + centre_key(position);
        order[i] |= (uint64_t)taken[intern(&plays->seen, key, i)]++ << 48;
    }
    sort(order, found);
    for (int i = 0; i < width; i++) plays->lines[plays->count++] = plays->found[order[i] & 0xFFFF];
}

/* Whether the hunt tries `a` before `b`, which have equal promise. Python compares the strings. */
static bool precedes(const Position *a, const Position *b) {
    Cards first, second;
    write_hand(first, a->hand), write_hand(second, b->hand);
    if (a->hand == b->hand) write_centre(first, a), write_centre(second, b);
    return strcmp(first, second) < 0;
}

static void hunt(const View *view, Plays *plays, int nodes) {
    Node *stack = plays->found, fresh[MOST_CHILDREN];
    int depth = 1, seen = 0;
    stack[0] = plays->lines[0];
    clear(&plays->seen, nodes + MOST_CHILDREN);
    while (depth && seen < nodes) {
        Node *node = &stack[--depth];
        if (reaches_magazine(view, &node->position)) {
            plays->lines[plays->count++] = *node;
            return;
        }
        int n = children(view, node, &plays->seen, seen, fresh), promises[MOST_CHILDREN], kept = 0;
        seen += n;
        for (int i = 0; i < n; i++) { /* Insert each so that the best ends on top of the stack. */
            int own = promise(view, &fresh[i].position), place = kept;
            if (own >> 16) continue;
            for (; place; place--) {
                int other = promises[place - 1];
                if (own < other ||
                    (own == other && precedes(&fresh[i].position, &node[place - 1].position)))
                    break;
                node[place] = node[place - 1], promises[place] = other;
            }
            node[place] = fresh[i], promises[place] = own, kept++;
        }
        depth += kept;
    }
}

static void explore(const View *view, Plays *plays, int nodes) {
    plays->lines[0] = (Node){view->start, 0};
    plays->count = 1;
    bool whole = true;
    for (int first = 0; first < plays->count;) {
        int found = 0, width = MAX(1, (nodes - plays->count) / LAYER_SHARE);
        clear(&plays->seen, (plays->count - first) * MOST_CHILDREN);
        for (; first < plays->count; first++)
            found += children(view, &plays->lines[first], &plays->seen, found,
                              &plays->found[found]);
        if (found > width) keep_most_promising(view, plays, found, width), whole = false;
        else for (int i = 0; i < found; i++) plays->lines[plays->count++] = plays->found[i];
    }
    for (int i = 0; i < plays->count; i++)
        if (reaches_magazine(view, &plays->lines[i].position)) return;
    if (!whole) hunt(view, plays, nodes * HUNT_FACTOR);
}
