"""Running a league: `Arena`, the one play loop, benching, the plan and `--follow`."""
