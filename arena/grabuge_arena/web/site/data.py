"""Data for a page to load on demand.

It is written as a script, which a page may load even from a disk, where it may not fetch. It is
compressed here, so that no host has to. static/site/data.js reads it.
"""

import base64
import json
import zlib


def packed(value: object) -> bytes:
    """JSON, compressed with zlib, in base 64."""
    return base64.b64encode(zlib.compress(json.dumps(value, separators=(",", ":")).encode()))


def data_file(*parts: bytes) -> bytes:
    """A script that hands over these packed values."""
    return b"deliver(%s)\n" % b",".join(b'"%s"' % part for part in parts)
