"""Handing a new process's descriptors to the supervisor."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

from grabuge_arena.process.spawner import Spawner, SupervisorLostError
from tests.league_folder import PATIENCE, until


@pytest.mark.parametrize("then", [signal.SIGCONT, signal.SIGKILL])
def test_descriptors_stay_open_until_the_supervisor_has_them(tmp_path, monkeypatch, then):
    sent, send_fds = [], socket.send_fds

    def send_and_note(line, data, descriptors):
        send_fds(line, data, descriptors)
        sent.extend(descriptors)

    monkeypatch.setattr(socket, "send_fds", send_and_note)
    with closing(Spawner()) as spawner, ThreadPoolExecutor(1) as pool:
        os.kill(spawner._pid, signal.SIGSTOP)
        try:
            starting = pool.submit(spawner.start, ["echo", "hello"], tmp_path, os.environ)
            until(lambda: sent)
            wait([starting], 0.1)
            assert len([os.fstat(descriptor) for descriptor in sent]) == 4
        finally:
            os.kill(spawner._pid, then)
        if then == signal.SIGKILL:
            assert isinstance(starting.exception(PATIENCE), SupervisorLostError)
        else:
            with closing(starting.result(PATIENCE)) as child:
                assert os.read(child.stdout, 100) == b"hello\n"
