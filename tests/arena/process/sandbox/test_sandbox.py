"""The sandbox's commands, run directly. test_sandboxed_league.py goes through the arena."""

import os
import pickle
import re
import signal
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path

import psutil
import pytest

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.process.sandbox import MAX_TASKS, SCRATCH, Sandbox
from grabuge_bots.builtin import BUILTINS
from grabuge_protocol import GrabugeError
from tests.league_folder import PROMPTLY
from tests.tools import needs

pytestmark = [pytest.mark.slow, needs("bwrap")]


@pytest.fixture
def folder(tmp_path):
    """A bot's folder that also holds the league, its results and a rival."""
    for name in ("league.yaml", ".league.yaml.swp", "out/results/games", "bots/rival/bot", "own"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("mine\n" if name == "own" else "SECRET\n")
    return tmp_path


@pytest.fixture
def sandbox(folder):
    return Sandbox(
        (folder / "league.yaml", folder / "out/results"), (folder, folder / "bots/rival")
    )


@pytest.fixture
def start(sandbox, folder):
    started = []

    def start(*argv, build=False, box=sandbox, **keys):
        spec = BotSpec("bot", **{"command": argv, "build": argv, "cwd": folder, **keys})
        command = box.command(spec, writable=build) if box else argv
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            command, cwd=spec.cwd, start_new_session=True, text=True, **pipes
        )
        started.append(process)
        return process

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def run(start):
    def run(*argv, send="", **keys):
        process = start(*argv, **keys)
        out, err = process.communicate(send, timeout=200)
        return subprocess.CompletedProcess(argv, process.returncode, out, err)

    return run


def sh(script):
    return "sh", "-c", script


def python(script):
    return sys.executable, "-c", script


def test_the_sandbox_works_here_and_can_be_sent_to_a_worker(sandbox):
    sandbox.check()
    assert pickle.loads(pickle.dumps(sandbox)) == sandbox


def failing(version, complaint):
    return f"[ $1 = --version ] && echo bubblewrap {version} || ! echo 'bwrap: {complaint}' >&2"


@pytest.mark.parametrize(
    ("script", "remedy"),
    [
        (None, "apt install bubblewrap"),
        ("echo 'bwrap: Unknown option --size' >&2; exit 1", "bubblewrap 0.7 or later"),
        ("echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1", "user namespaces"),
        (failing("0.6.1", "--perms must be followed by an option"), "0.6.1 is too old.*conda"),
        (failing("0.10.0", "No permissions to create new namespace"), "user namespaces"),
        ("exit 0", "can't limit a bot's processes"),
    ],
)
def test_a_sandbox_that_cant_be_enforced_says_what_to_change(tmp_path, monkeypatch, script, remedy):
    if script:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GrabugeError, match=remedy):
        Sandbox().check()


def test_results_that_are_a_bots_very_folder_are_hidden_from_it(folder, run):
    assert run("cat", "own").stdout == "mine\n"
    refused = run("cat", "own", box=Sandbox((folder,), (folder,)))
    assert refused.returncode and not refused.stdout


@pytest.mark.parametrize("build", [False, True])
def test_secrets_inside_a_bots_own_folder_are_hidden(run, folder, build):
    (folder / "link").symlink_to(folder / "league.yaml")
    search = sh("cat own link; grep -rsh SECRET .")
    assert run(*search, box=None).stdout.count("SECRET") == 5
    assert run(*search, build=build).stdout == "mine\n"


def test_a_league_file_that_an_editor_replaces_stays_hidden(start, folder):
    bot = start(*sh("echo ready; read go; cat own league.yaml*"))
    assert bot.stdout.readline() == "ready\n"
    (folder / "league.yaml").rename(folder / "league.yaml~")
    (folder / "league.yaml").write_text("SECRET")
    assert bot.communicate("\n")[0] == "mine\n"


def test_a_folder_inside_anothers_sees_only_itself(run, folder):
    seen = run(*sh("ls .. ../..; cat bot"), cwd=folder / "bots/rival")
    assert seen.stdout.split() == ["..:", "rival", "../..:", "bots", "SECRET"]


def test_secrets_under_the_arenas_python_are_hidden(run):
    packages = Path(sysconfig.get_path("purelib"))
    secrets = Path(psutil.__file__), Path(pytest.__file__).parent
    look = sh(f"for path in {secrets[0]} {secrets[1]} {packages}; do test -e $path; echo $?; done")
    assert run(*look).stdout.split() == ["0", "0", "0"]
    assert run(*look, box=Sandbox(secrets[:1], secrets[1:])).stdout.split() == ["1", "1", "0"]


def test_a_builtin_gets_nothing_of_the_leagues_folder(sandbox, folder):
    assert str(folder) not in " ".join(sandbox.command(BotSpec("book", "book", cwd=folder)))


def test_only_the_scratch_folders_can_be_written(run):
    places = f". bots / /dev /etc /usr {sys.prefix}/lib $HOME /tmp /dev/shm"
    script = f"for place in {places}; do touch $place/new && echo $place; done; echo >>own"
    tried = run(*sh(script))
    assert tried.stdout.split() == ["/tmp", "/tmp", "/dev/shm"]
    assert tried.returncode


@pytest.mark.parametrize("place", ["/tmp", "/dev/shm"])
def test_scratch_is_limited(run, place):
    filled = run(*sh(f"head -c {SCRATCH + 1}M /dev/zero >{place}/big; wc -c <{place}/big"))
    assert int(filled.stdout) == SCRATCH * 2**20
    assert "No space left" in filled.stderr


def test_a_bot_cant_mount_more_scratch(run):
    assert run("unshare", "--user", "true").returncode == 1


def test_a_bot_sees_no_other_process_nor_the_arenas_variables(run, monkeypatch):
    monkeypatch.setenv("TOKEN", "SECRET")
    seen = run(*sh("echo /proc/[0-9]*; cat /proc/*/environ /proc/*/cmdline")).stdout
    assert seen.startswith("/proc/1 /proc/2\n")
    assert "SECRET" not in seen
    assert run("test", "-e", "/etc/shadow").returncode == 1


def test_a_bots_variables_reach_the_bot_alone(run):
    env = {"LD_PRELOAD": "/missing.so", "PYTHONHOME": "/missing", "HOME": "a=b --"}
    shown = run("printenv", "HOME", env=env)
    assert shown.stdout == "a=b --\n"
    assert shown.stderr.count("/missing.so") == 1  # The loader complains in each program.


def test_an_entrys_command_gets_no_folder_shown(run, tmp_path_factory, folder):
    tool = tmp_path_factory.mktemp("prefix") / "bin/tool"
    tool.parent.mkdir()
    tool.write_text("#!/bin/sh\necho ran\n")
    tool.chmod(0o755)
    (folder / "link").symlink_to(tool)
    assert run(str(tool)).stdout == "ran\n"
    for refused in (
        run(str(tool), confined=True),
        run("tool", confined=True, env={"PATH": str(tool.parent)}),
        run("./link", confined=True),
        run("./link"),
    ):
        assert refused.returncode == 127
        assert "can't run" in refused.stderr


def test_a_build_writes_its_folder_and_cant_carry_off_a_secret(run, folder):
    script = "mv out moved; mv bots moved; rm -r league.yaml out; echo built >bot; chmod +x own bot"
    assert run(*sh(f"{script}; chmod u+s bot"), build=True).returncode == 1
    assert (folder / "bot").read_text() == "built\n"
    assert [(folder / name).stat().st_mode & 0o4100 for name in ("own", "bot")] == [0o100, 0o100]
    assert not (folder / "moved").exists()
    assert (folder / "league.yaml").read_text() == (folder / "out/results/games").read_text()


@pytest.mark.parametrize("lock", ["fcntl.flock", "fcntl.lockf"])
def test_a_lock_on_a_shared_file_tells_another_bot_nothing(start, run, folder, lock):
    hold = python(f"import fcntl; {lock}(f := open('own'), fcntl.LOCK_SH); print(flush=1); input()")
    attempt = python(f"import fcntl; {lock}(open('own', 'r+'), fcntl.LOCK_EX | fcntl.LOCK_NB)")
    assert start(*hold).stdout.readline() == "\n"
    assert run(*attempt, box=None).returncode == 0
    assert start(*hold, box=None).stdout.readline() == "\n"
    assert run(*attempt, box=None).returncode == 1


def test_a_bot_cant_change_a_files_date(run):
    # The same calls would date /dev/null, which all sandboxes share.
    script = (
        "cd /tmp; echo >f; stat -c %y f; sleep 0.05; touch f; touch -d 2001-01-01 f; stat -c %y f"
    )
    before, after = run(*sh(script)).stdout.splitlines()
    assert before == after


def test_a_fifo_or_a_socket_in_the_folder_carries_nothing(run, folder, monkeypatch):
    monkeypatch.chdir(folder / "bots")  # A socket's path must be short.
    os.mkfifo("fifo")
    fifo = os.open("fifo", os.O_RDWR | os.O_NONBLOCK)
    connect = python("import socket; socket.socket(socket.AF_UNIX).connect('bots/socket')")
    with socket.socket(socket.AF_UNIX) as listener, open(fifo, "rb", buffering=0) as notes:
        listener.bind("socket")
        listener.listen()
        assert run(*connect, box=None).returncode == 0
        assert run(*connect).returncode == 1
        run(*sh("echo outside >bots/fifo"), box=None)
        run(*sh("echo inside >bots/fifo"))
        assert notes.read(99) == b"outside\n"


CHILDREN = f"""
import os, signal
made = 0
try:
    while made < {MAX_TASKS + 5}:
        os.posix_spawnp("sleep", ["sleep", "100"], os.environ)
        made += 1
except BlockingIOError:
    pass
print(made, flush=True)
signal.pause()
"""


def test_each_sandbox_has_its_own_limit_on_processes(start):
    for bot in [start(*python(CHILDREN)) for _ in range(2)]:
        assert MAX_TASKS - 2 <= int(bot.stdout.readline()) < MAX_TASKS


@pytest.mark.parametrize(
    "script",
    [
        "m = mmap.mmap(-1, 100 << 20)\nfor _ in range(100): m.write(b'x' * 2**20)",
        "os.fork(); os.fork(); held = b'x' * (30 << 20)",
    ],
    ids=["shared", "spread over processes"],
)
def test_memory_that_the_kernels_limit_misses_ends_the_bot(run, script):
    ended = run(*python(f"import mmap, os, time\n{script}\ntime.sleep(60)"), memory=64)
    assert ended.returncode == 128 + signal.SIGKILL
    assert "limit of 64 MiB of memory" in ended.stderr


def test_memory_that_forks_share_counts_once(run):
    script = "import os, time; held = b'x' * (30 << 20); os.fork(); os.fork(); time.sleep(0.5)"
    assert run(*python(script), memory=64).returncode == 0


def test_endless_empty_files_end_the_bot(run):
    script = "import time\nfor n in range(50_001): open(f'/tmp/{n}', 'w').close()\ntime.sleep(60)"
    assert "50,000 scratch files" in run(*python(script)).stderr


@pytest.mark.parametrize("ending", ["killed", "exits"])
def test_nothing_outlives_the_sandbox(start, ending):
    bot = start(*sh("setsid sleep 100 & kill -STOP 1; kill -KILL 1; echo ready; read go; exit 7"))
    assert bot.stdout.readline() == "ready\n"
    inside = psutil.Process(bot.pid).children(recursive=True)
    assert len(inside) == 3
    if ending == "killed":
        os.killpg(bot.pid, signal.SIGKILL)
    bot.communicate("\n", timeout=PROMPTLY)
    assert bot.returncode == (7 if ending == "exits" else -signal.SIGKILL)
    deadline = time.monotonic() + PROMPTLY
    while any(each.is_running() for each in inside[1:]):
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("name", BUILTINS)
def test_every_builtin_starts(run, name):
    assert "grabugeok" in run(builtin=name, send="grabuge 1\n").stdout


def test_the_arenas_python_has_the_kit_and_numpy(run):
    script = "import grabuge_bots, numpy, multiprocessing; multiprocessing.Lock(); print('ran')"
    assert run(*python(script), confined=True).stdout == "ran\n"


@pytest.mark.parametrize("where", ["inside", "beside"])
def test_a_bot_may_have_its_own_virtual_environment(run, folder, where):
    own = folder / "bots/rival"
    home = own / ".venv" if where == "inside" else folder / "venv"
    venv.create(home, symlinks=True)
    (next(home.glob("lib/*/site-packages")) / "extra.py").write_text("print('ran')")
    command = os.path.relpath(home / "bin/python", own), "-c", "import extra"
    assert run(*command, cwd=own, confined=where == "inside").stdout == "ran\n"


def language(program, file, source, build, command):
    return pytest.param(file, source, build, command, marks=needs(program), id=program)


@pytest.mark.parametrize(
    ("file", "source", "build", "command"),
    [
        language(
            "cc", "a.c", 'int puts(const char*); int main(){puts("ran");}', "cc a.c", "./a.out"
        ),
        language("rustc", "a.rs", 'fn main(){println!("ran");}', "rustc a.rs", "./a"),
        language(
            "go",
            "a.go",
            'package main; import "fmt"; func main(){fmt.Println("ran")}',
            "go build a.go",
            "./a",
        ),
        language(
            "javac",
            "A.java",
            'class A{public static void main(String[] a){System.out.println("ran");}}',
            "javac A.java",
            "java A",
        ),
        language("node", "a.js", 'console.log("ran")', "node --check a.js", "node a.js"),
    ],
)
def test_an_entry_is_built_and_run_in_each_language(run, folder, file, source, build, command):
    (folder / file).write_text(source)
    built = run(*build.split(), build=True, confined=True)
    assert built.returncode == 0, built.stderr
    assert run(*command.split(), confined=True).stdout == "ran\n"


@needs("java")
@pytest.mark.parametrize(("flags", "heap"), [((), 153), (("-Xmx64m",), 64)])
def test_javas_heap_fits_the_limit_by_options_that_every_java_takes(run, flags, heap):
    done = run("java", *flags, "-XX:+PrintFlagsFinal", "-version", memory=256)
    assert "Picked up JAVA_TOOL_OPTIONS: -Xms8m -Xmx153m\n" in done.stderr
    size = re.search(r" MaxHeapSize +:?= (\d+)", done.stdout)[1]
    assert int(size) / 2**20 == pytest.approx(heap, abs=4)


def test_java_8_is_shown_with_its_runtime(run, tmp_path_factory):
    jdk = tmp_path_factory.mktemp("jdk8")
    for name, text in ("bin/java", f"#!/bin/sh\ncat {jdk}/jre/lib/rt.jar"), ("jre/lib/rt.jar", "8"):
        (jdk / name).parent.mkdir(parents=True)
        (jdk / name).write_text(text)
        (jdk / name).chmod(0o755)
    assert run(str(jdk / "bin/java")).stdout == "8"
