"""Dask's TLS settings, on loopback, with certificates made here."""

import subprocess
from contextlib import closing

from tests.arena.workers.dask.processes import IMPATIENT, Cluster, ended
from tests.arena.workers.dask.witnesses import Witnesses
from tests.tools import needs

TLS = "DASK_DISTRIBUTED__COMM__TLS__"


def certificate(folder, name):
    """The settings for every role, with one self-signed certificate as docs/cluster.md makes it."""
    key, cert = folder / f"{name}.key", folder / f"{name}.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    files = ["-subj", f"/CN={name}", "-keyout", key, "-out", cert]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    settings = {f"{TLS}CA_FILE": cert}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        settings |= {f"{TLS}{role}__CERT": cert, f"{TLS}{role}__KEY": key}
    return settings


@needs("openssl")
def test_only_the_clusters_own_certificate_gets_a_league_played(started, league, tmp_path):
    Witnesses(league, deals=2)
    ours, strangers = certificate(tmp_path, "ours"), certificate(tmp_path, "strangers")
    (tmp_path / "cluster").mkdir()
    with closing(Cluster(tmp_path / "cluster", "tls", ours)) as cluster:
        cluster.add_workers({})
        assert cluster.address.startswith("tls://127.0.0.1:")

        def run(settings):
            return started.arena("run", league.file, "--scheduler", cluster.address, env=settings)

        assert f"needs certificates: set {TLS}CA_FILE" in ended(run({}), 2)
        missing = {**ours, f"{TLS}CLIENT__KEY": tmp_path / "missing.key"}
        assert "TLS settings can't be used" in ended(run(missing), 2)
        assert "certificate verify failed" in ended(run(strangers | IMPATIENT), 2)
        ended(run(ours), 0)
    assert len(league.export()) == 4
