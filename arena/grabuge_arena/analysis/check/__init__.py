"""`grabuge check`: a bot taken through the protocol, one step at a time."""

from collections.abc import Generator, Mapping
from typing import Any, NamedTuple

from grabuge_arena.analysis.check.probe import Probe, StepFailedError
from grabuge_arena.analysis.check.steps import STEPS
from grabuge_arena.config.spec import STDIO, BotSpec
from grabuge_arena.process.launcher import BotLauncher
from grabuge_arena.process.sandbox import Sandbox
from grabuge_protocol import GrabugeError


class Finding(NamedTuple):
    """What one step showed. The fields are JSON keys, so none may be renamed or dropped."""

    number: int
    name: str
    status: str  # "passed", "noted", "failed", or "skipped" after a failure
    detail: str
    hint: str = ""  # This and the rest are only for a failure.
    sent: tuple[str, ...] = ()  # every line that the process was sent
    received: tuple[str, ...] = ()  # what it wrote after the last of them
    log: tuple[str, ...] = ()  # the end of its standard error


def check_bot(
    spec: BotSpec, startup: float, table: Mapping[str, Any], sandbox: Sandbox | None
) -> Generator[Finding, None, None]:
    """A finding for each step, as it is made. Raises StartError if the command can't be run.

    `table` holds the rules that every game must have, by name. The steps vary the others.
    """
    if spec.command == (STDIO,):
        raise GrabugeError('"-" can\'t be checked: give a command, which check starts many times')
    players, discard = table.get("players"), table.get("discard")
    discards = f'"discard {discard}"' if discard else '"discard one", as under "many"'
    tables = f"a table of {players}" if players else "tables of 2, 4, 6 and 8"
    failed = False
    with BotLauncher(sandbox) as launcher:
        for number, step in enumerate(STEPS, 1):
            about = step.about.format(tables=tables, discards=discards)
            if failed:
                yield Finding(number, step.name, "skipped", about)
                continue
            probe = Probe(launcher, spec, startup, table)
            try:
                remark = step.run(probe)
            except StepFailedError as failure:
                failed = True
                crashed = probe.crashed  # before its input is closed, which may end it too
                sent, received, log = probe.evidence()
                hint = failure.hint or step.hint
                if log and crashed:
                    hint = f"{hint} It crashed, and its standard error shows where.".strip()
                yield Finding(number, step.name, "failed", failure.cause, hint, sent, received, log)
            else:
                probe.finish()
                yield Finding(number, step.name, "noted" if remark else "passed", remark or about)
