"""Playing jobs on a Dask cluster. docs/cluster.md is the manual.

In the arena: address (the guard), link (all talk with Dask), workers and backlog.
On each Dask worker: station, which checks the bots through preflight and plays them at a table.
Importing this package, or address, doesn't import Dask.
"""
