"""The pages: a league's site, its report in one file, each entry's pack, and a game's replay."""
