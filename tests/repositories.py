"""Making git repositories."""

import subprocess


def git(*words, cwd=None, text=None):
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    done = subprocess.run(
        ["git", *settings, *words], cwd=cwd, input=text, capture_output=True, text=True, check=True
    )
    return done.stdout.strip()


def commit(cwd=None):
    git("add", "-A", cwd=cwd)
    git("commit", "-m", "A change", cwd=cwd)
