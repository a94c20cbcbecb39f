"""Workers and schedulers that are missing, unfit or lost."""

import shlex
import shutil
import socket
from functools import partial
from pathlib import Path

import grabuge_protocol
from tests.arena.workers.dask.processes import IMPATIENT, ended
from tests.arena.workers.dask.witnesses import Witnesses
from tests.league_folder import PROMPTLY, fake, until
from tests.tools import needs


def test_a_league_outlives_a_killed_worker_and_checks_those_that_join(
    bare_cluster, started, league, tmp_path
):
    bots = Witnesses(league, deals=40)
    bots.hold(game=3)
    doomed, _ = bare_cluster.add_workers({}, {})
    arena = started.arena("run", league.file, "--scheduler", bare_cluster.address)
    until(lambda: bots.held() == 2)
    doomed.kill()
    until(lambda: "is lost: its games will be played again" in arena.said())
    bare_cluster.add_workers(
        {"XDG_CACHE_HOME": tmp_path / "other"}, {"XDG_CACHE_HOME": league.file}
    )
    until(lambda: "a new worker gets no game" in arena.said() and bots.held() == 3)
    bots.let_go()
    said = ended(arena, 0)
    assert said.count("has joined") == 1
    assert "XDG_CACHE_HOME moves the cache" in said

    processes = bots.seeds_by_process()
    assert all(len(seeds) == len(set(seeds)) for seeds in processes)
    assert sum(map(len, processes)) > 2 * 80  # Some games were begun twice.
    until(lambda: not bots.living(), PROMPTLY)
    local = tmp_path / "local"
    league.run("--out", local, "--concurrency", 2)
    exported = league.export()
    assert len(exported) == 80
    assert exported == league.export("--out", local)


def test_every_unfit_worker_is_named_before_any_game(bare_cluster, started, league, tmp_path):
    bots = Witnesses(league)
    checkout = tmp_path / "checkout/grabuge_protocol"
    shutil.copytree(Path(grabuge_protocol.__file__).parent, checkout)
    with open(checkout / "game/state.py", "a") as file:
        file.write("# another rule\n")
    (tmp_path / "without").mkdir()
    (tmp_path / "without/grabuge_arena.py").touch()
    paths = ({"PYTHONPATH": tmp_path / name} for name in ("checkout", "without"))
    bare_cluster.add_workers({}, *paths)

    said = ended(started.arena("run", league.file, "--scheduler", bare_cluster.address), 2)
    assert said.count("can't play:") == 2
    assert "it runs Grabuge " in said
    assert "Grabuge is missing there" in said
    assert not bots.seeds_by_process()


@needs("bwrap")
def test_a_worker_without_a_sandbox_is_refused_when_it_is_on(
    bare_cluster, started, league, tmp_path
):
    league.write(["greedy", "random"], sandbox=True)
    bare_cluster.add_workers({"PATH": tmp_path})
    said = ended(started.arena("run", league.file, "--scheduler", bare_cluster.address), 2)
    assert "can't play:\n  the sandbox needs the program bwrap" in said


def test_an_unreachable_scheduler_is_named_and_no_result_is_touched(started, league):
    Witnesses(league)
    with socket.socket() as refusing, socket.create_server(("127.0.0.1", 0)) as silent:
        refusing.bind(("127.0.0.1", 0))
        addresses = [f"tcp://127.0.0.1:{x.getsockname()[1]}" for x in (refusing, silent)]
        runs = [
            started.arena("run", league.file, "--scheduler", x, env=IMPATIENT) for x in addresses
        ]
        for address, arena in zip(addresses, runs, strict=True):
            assert f"can't reach the scheduler at {address}" in ended(arena, 2)
    assert not league.results.exists()


def test_a_run_asks_for_a_worker_and_its_bots_get_nothing_from_the_nanny(
    bare_cluster, started, league
):
    dump = f"env -0 > {league.path}/env-$WHERE-$$; exec {shlex.join(fake())}"
    league.write({"plain": fake(), "nosy": ["sh", "-c", dump]}, deals=1)
    flags = ["--scheduler", bare_cluster.address]
    with bare_cluster.client() as client:
        wanted = partial(client.sync, client.scheduler.adaptive_target)  # what `adapt` follows
        assert wanted() == 0
        arena = started.arena("run", league.file, *flags, env={"WHERE": "arena"})
        until(lambda: wanted() == 1)
    own = {"WHERE": "worker", "MKL_NUM_THREADS": "1", "PYTHONHASHSEED": "7"}
    bare_cluster.add_workers(own, nanny=True)
    ended(arena, 0)

    def variables(where):
        files = league.path.glob(f"env-{where}-*")
        found = (file.read_text().split("\0") for file in files)
        return {frozenset(x for x in each if not x.startswith("PWD=")) for each in found}

    (local,), (remote,) = variables("arena"), variables("worker")
    folders = dict.fromkeys(("DASK_TEMPORARY_DIRECTORY", "TMPDIR"), bare_cluster.folder)
    folders["XDG_CACHE_HOME"] = bare_cluster.folder / "cache"
    assert remote - local == {f"{name}={value}" for name, value in (own | folders).items()} - local
    assert "MKL_NUM_THREADS=1" in remote


def test_a_run_waits_for_workers_for_a_while_and_ends_with_its_scheduler(
    bare_cluster, started, league
):
    bots = Witnesses(league, deals=10**6)
    bots.hold(game=4)
    run = ["run", league.file, "--scheduler", bare_cluster.address]
    assert "has had no worker that can play for 2 s" in ended(started.arena(*run, env=IMPATIENT), 2)

    arena = started.arena(*run)
    until(lambda: "No worker can play yet" in arena.said())
    bare_cluster.add_workers({})
    until(league.stored)
    until(bots.held)
    bare_cluster.scheduler.kill()
    assert f"lost the scheduler at {bare_cluster.address}" in ended(arena, 2)
    assert league.export()
    until(lambda: not bots.living(), 10)
