"""The ways of playing. Each is a `grabuge_arena.run.mode.Mode`, in a module or a package."""
