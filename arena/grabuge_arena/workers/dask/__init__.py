"""Playing jobs on a Dask cluster. docs/cluster.md is the manual.

In the arena, `address` checks where to connect, `client` does all talk with Dask, and `cluster`
hands out batches of jobs. On each Dask worker, `remote` holds the run's state and takes
the bots' files, `preflight` builds and tries the bots, and `batch_runner` plays. Importing this
package, or `address`, doesn't import Dask.
"""
