/* A recorded game as words: its moves, with "@" before each reply, and "say" before the "@" of one
   in which the seat spoke. */
#pragma once
#include "internal.h"

typedef enum { WORD_MOVE, WORD_REPLY, WORD_SAY, WORD_UNKNOWN } Word;

/* Take a word from the script. If it is a move, set `move`. */
static inline Word next_word(const char **script, Move *move) {
    char word[MOVE_TEXT + 1] = {0};
    for (int size = 0; **script && **script != ' '; ++*script)
        if (size < MOVE_TEXT) word[size++] = **script;
    while (**script == ' ') ++*script;
    if (!strcmp(word, "@")) return WORD_REPLY;
    return move_parse(move, word) ? WORD_MOVE : !strcmp(word, "say") ? WORD_SAY : WORD_UNKNOWN;
}

/* How many cards the mover keeps after a legal move, before any draw. */
static inline int cards_kept(const View *view, Move move) {
    return view->hand_sizes[view->seat] -
           (move.kind == MOVE_HAND || move.kind == MOVE_DISCARD || move.kind == MOVE_PENALTY);
}

/* Takes the whole text that a replay makes. */
typedef void Write(const char *text);
