"""The build hook that puts the compiled core in every wheel and editable install."""

import sysconfig
from pathlib import Path
from runpy import run_path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_build_core = run_path(str(Path(__file__).with_name("build_core.py")))


class CoreHook(BuildHookInterface):  # type: ignore[misc]
    def dependencies(self) -> list[str]:
        """Where there is no C compiler, the build's own environment gets one."""
        return [] if _build_core["system_compiler"]() else ["ziglang>=0.13"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        folder = _build_core["build"]()
        build_data["artifacts"].append(f"/{folder.relative_to(_build_core['ROOT']).as_posix()}")
        # ctypes needs no particular Python, so only the platform is in the wheel's tag.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
