"""Playing jobs on a Dask cluster. docs/cluster.md is the manual.

In the arena, `client` does all talk with Dask, and `cluster` hands out batches of jobs. On each
Dask worker, `remote` takes the bots' files and plays, and `preflight` builds and tries the bots.
"""
