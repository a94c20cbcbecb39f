"""Where a bot comes from, and the frozen copy of it that plays. docs/versions.md is the manual.

    folder, archive or git revision -> snapshot -> build -> working copy -> play

`freeze` makes a bot's `Snapshot`, from `folder`, `hand_in` or `revision`, and `store.copies` keeps
its files. `versions` says which version the snapshot is. `build` makes the working copy from it,
and only that copy is ever run.
"""
