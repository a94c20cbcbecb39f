"""The installed commands, run as a user runs them."""

import subprocess


def command(*words, cwd=None, status=0, typed=""):
    """Run a command, which must exit with `status`."""
    done = subprocess.run(
        list(map(str, words)), cwd=cwd, input=typed, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done
