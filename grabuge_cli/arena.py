"""The `grabuge-arena` program."""

from grabuge_cli.program import Program

main = Program(
    "grabuge-arena",
    [
        "init",
        "plan",
        "run",
        "standings",
        "history",
        "analyse",
        "export",
        "report",
        "publish",
        "grade",
        "prune",
        "sprt",
        "tune",
        "sweep",
    ],
    help="Run leagues between Grabuge bots, and rate them.",
).run
