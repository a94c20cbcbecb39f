"""Which Grabuge this is. A cluster's workers must all run the arena's."""

import hashlib
from importlib import metadata
from pathlib import Path

import grabuge_bots
import grabuge_protocol


def installed_release() -> str:
    """The version, and a digest of the files: two checkouts can share a version."""
    digest = hashlib.sha256()
    arena = Path(__file__).parents[2]
    for folder in (Path(grabuge_protocol.__path__[0]), Path(grabuge_bots.__path__[0]), arena):
        files = (x for x in folder.rglob("[!.]*") if x.suffix in (".py", ".c", ".h", ".npz"))
        for name in sorted(str(file.relative_to(folder)) for file in files):
            digest.update(name.encode() + hashlib.sha256((folder / name).read_bytes()).digest())
    return f"{metadata.version('grabuge')} (code {digest.hexdigest()[:12]})"


_LOADED = installed_release()


def loaded_release() -> str:
    """The release that this process runs. A Dask worker may outlive an upgrade of its files."""
    return _LOADED
