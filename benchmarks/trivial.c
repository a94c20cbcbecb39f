/* A bot that costs as little as a bot can: it answers each request with the first legal move.
 * With an argument it first computes for that many microseconds. Its options do nothing. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double cpu_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

int main(int argc, char **argv) {
    static char line[1 << 17];
    char move[16] = "end";
    double think = argc > 1 ? atof(argv[1]) : 0;
    while (fgets(line, sizeof line, stdin) && strcmp(line, "quit\n")) {
        if (!strncmp(line, "legal ", 6)) {
            sscanf(line + 6, "%15s", move);
            continue;
        } else if (!strncmp(line, "go id ", 6)) {
            if (think > 0)
                for (double end = cpu_microseconds() + think; cpu_microseconds() < end;) continue;
            printf("bestmove %d %s\n", atoi(line + 6), move);
        } else if (!strncmp(line, "isready", 7)) {
            puts("readyok");
        } else if (!strncmp(line, "grabuge ", 8)) {
            for (int n = 0; n < 8; n++) printf("option name x%d type spin default 50\n", n);
            puts("grabugeok 1");
        } else {
            continue;
        }
        fflush(stdout);
    }
    return 0;
}
