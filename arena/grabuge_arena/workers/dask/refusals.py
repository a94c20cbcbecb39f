"""Words for what is wrong with a cluster's workers."""

from collections.abc import Mapping, Sequence
from textwrap import indent

from grabuge_arena.workers.interface import Failure
from grabuge_protocol.text import printable


def explain(error: BaseException) -> Failure:
    """Why a task failed."""
    if isinstance(error, ImportError):
        return Failure(printable(f"Grabuge is missing there, or can't be imported ({error})"))
    return Failure(printable(f"a task failed with {error!r}"))


def refusals(problems: Mapping[str, str]) -> str:
    """Each of the workers' problems once, with those that have it."""
    addresses: dict[str, list[str]] = {}
    for address, problem in problems.items():
        addresses.setdefault(problem, []).append(address)
    return "\n".join(
        f"{some_workers(alike)} can't play:\n{indent(problem, '  ')}"
        for problem, alike in addresses.items()
    )


def some_workers(addresses: Sequence[str]) -> str:
    """A list of workers, cut short."""
    first, *rest = addresses
    return f"worker {first} and {len(rest)} more" if rest else f"worker {first}"
