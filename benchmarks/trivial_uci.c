/* The chess counterpart of trivial.c. It knows no rules: it reads one long legal game from the file
 * named by TRIVIAL_UCI_GAME, and answers with the move that comes next in it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int ply_of(const char *position) {
    int ply = 0, number;
    char side;
    if (sscanf(position, "position fen %*s %c %*s %*s %*d %d", &side, &number) == 2)
        ply = 2 * (number - 1) + (side == 'b');
    const char *moves = strstr(position, " moves ");
    if (moves)
        for (const char *at = moves + 6; (at = strchr(at, ' ')); at++) ply += at[1] > ' ';
    return ply;
}

int main(void) {
    static char line[1 << 16], game[2048][8];
    int length = 0, ply = 0;
    const char *path = getenv("TRIVIAL_UCI_GAME");
    FILE *file = path ? fopen(path, "r") : NULL;
    if (!file) return 1;
    while (length < 2048 && fscanf(file, "%7s", game[length]) == 1) length++;
    while (fgets(line, sizeof line, stdin) && strcmp(line, "quit\n")) {
        if (!strncmp(line, "position ", 9)) {
            ply = ply_of(line);
            continue;
        } else if (!strncmp(line, "go", 2)) {
            const char *move = ply < length ? game[ply] : "0000";
            printf("info depth 1 score cp 0\nbestmove %s\n", move);
        } else if (!strncmp(line, "isready", 7)) {
            puts("readyok");
        } else if (!strcmp(line, "uci\n")) {
            puts("id name trivial\nuciok");
        } else {
            continue;
        }
        fflush(stdout);
    }
    return 0;
}
