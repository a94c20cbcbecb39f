"""The guard on plain connections. Nothing here can connect: Dask and sockets are both shut off."""

import pytest

from grabuge_arena.workers.choose import scheduler_address
from grabuge_protocol import GrabugeError
from tests.arena.workers.dask.processes import ended
from tests.arena.workers.dask.witnesses import Witnesses

SHUT_OFF = """
import os, sys
sys.modules["dask"] = sys.modules["distributed"] = None
def stop_networking(event, arguments):
    if event.startswith(("socket.connect", "socket.get", "socket.sendto", "socket.bind")):
        os._exit(99)
sys.addaudithook(stop_networking)
from grabuge_cli.arena import main
main()
"""


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("127.0.0.1:9", "tcp://127.0.0.1:9"),
        ("TCP://LocalHost", "tcp://127.0.0.1:8786"),
        ("tcp://127.1.2.3:9/", "tcp://127.1.2.3:9"),
        ("[::1]:9", "tcp://[::1]:9"),
        ("tls://head.invalid", "tls://head.invalid:8786"),
    ],
)
def test_loopback_and_tls_need_no_flag(text, address):
    assert scheduler_address(text, insecure=False) == address


@pytest.mark.parametrize(
    "host", ["192.0.2.1", "head.invalid", "localhost.invalid", "127.0.0.1.invalid", "[2001:db8::1]"]
)
def test_a_plain_connection_beyond_loopback_needs_the_flag(host):
    with pytest.raises(GrabugeError, match="insecure=True"):
        scheduler_address(f"{host}:9", insecure=False)
    assert scheduler_address(f"{host}:9", insecure=True) == f"tcp://{host}:9"


@pytest.mark.parametrize(
    "text",
    ["", ":8786", "ws://127.0.0.1:9", "tls://tcp://a.invalid", "127.0.0.1:0", "127.0.0.1:70000"],
)
def test_what_is_no_address_is_refused_even_with_the_flag(text):
    with pytest.raises(GrabugeError, match="is not an address"):
        scheduler_address(text, insecure=True)


@pytest.mark.parametrize("command", [["run", "league/league.yaml"], ["sprt", "greedy", "random"]])
def test_commands_refuse_before_dask_and_the_flag_lets_them_on_to_it(started, league, command):
    Witnesses(league)
    arguments = ["-c", SHUT_OFF, *command, "--scheduler", "head.invalid:9"]
    assert "plain connection beyond loopback" in ended(started.start(arguments, {}), 2)
    assert 'extra "cluster"' in ended(started.start([*arguments, "--insecure"], {}), 2)
    assert not league.results.exists()


def test_a_local_run_needs_no_dask(started, league):
    Witnesses(league, deals=1)
    ended(started.start(["-c", SHUT_OFF, "run", league.file], {}), 0)
    assert len(league.export()) == 2
