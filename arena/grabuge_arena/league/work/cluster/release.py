"""Which Grabuge this is. Every release must keep `loaded_release` here, for the others to ask."""

import hashlib
from importlib import metadata
from pathlib import Path

import grabuge_arena
import grabuge_bots
import grabuge_protocol


def installed_release() -> str:
    """The version, and a digest of the files: two checkouts can share a version."""
    digest = hashlib.sha256()
    for package in (grabuge_protocol, grabuge_bots, grabuge_arena):
        folder = Path(package.__path__[0])
        files = [*folder.rglob("[!.]*.py"), *folder.rglob("[!.]*.npz")]
        for name in sorted(str(file.relative_to(folder)) for file in files):
            digest.update(name.encode() + hashlib.sha256((folder / name).read_bytes()).digest())
    return f"{metadata.version('grabuge')} (code {digest.hexdigest()[:12]})"


_LOADED = installed_release()


def loaded_release() -> str:
    """The release that this process runs. A Dask worker may outlive an upgrade of its files."""
    return _LOADED
