"""The `grabuge` program."""

from grabuge_cli.program import Program

main = Program(
    "grabuge",
    ["new", "check", "game", "replay", "ask", "play", "positions"],
    help="Write, test and watch bots that play Grabuge. For leagues, see grabuge-arena.",
).run
