"""A host is recognised by what it does, and a process that cannot be examined is not taken for harmless."""

import errno
import os
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from dshdb.dsh import layout
from dshdb.dsh.host import hosts
from dshdb.dsh.host.hosts import is_host_command, running_host
from dshdb.dsh.host.locks import is_held
from dshdb.dsh.host.watches import Watches

from ...builder import Log

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify and /proc")
as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs Linux's root user")

OTHER_USER = 54321
DSH = "/usr/local/bin/dsh"
# Takes its orders from the environment, so that a test is free to choose its command line.
STAND_IN = """
import ctypes, mmap, os, pathlib
if thread := os.environ.get("THREAD"):
    pathlib.Path("/proc/self/comm").write_text(thread)
if library := os.environ.get("LIBRARY"):
    loaded = mmap.mmap(os.open(library, os.O_RDWR), 0)
if watched := os.environ.get("WATCHED"):
    libc = ctypes.CDLL(None)
    inotify = libc.inotify_init()
    for folder in watched.split(os.pathsep):
        assert libc.inotify_add_watch(inotify, os.fsencode(folder), 2) > 0
if user := os.environ.get("BECOME"):
    os.setgroups([])
    os.setgid(int(user))
    os.setuid(int(user))
print("ready", flush=True)
os.read(0, 1)
"""


@pytest.fixture
def start(monkeypatch, tmp_path):
    """Starts a process. dshdb sees only these, so that hosts of other tests do not count."""
    started = []
    monkeypatch.setattr(psutil, "process_iter", lambda: iter(started))
    with ExitStack() as running:

        def start(command=None, **settings):
            environment = os.environ | {"DSH_HOME": tmp_path / "elsewhere"} | settings
            child = running.enter_context(
                subprocess.Popen(
                    [sys.executable, "-c", STAND_IN],
                    env={name: str(value) for name, value in environment.items()},
                    cwd=tmp_path,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                )
            )
            assert child.stdout.readline().strip() == b"ready"
            started.append(process := psutil.Process(child.pid))
            if command:
                process.cmdline = command.split
            return process

        yield start


def raising(error):
    def fail(*_):
        raise error

    return fail


def is_seen(process, home):
    return str(running_host(home.path)).endswith(f"process {process.pid}")


@pytest.mark.parametrize(
    ("command", "is_host"),
    [
        ("node --import tsx/esm apps/cli/src/bin.ts web", True),
        (r"node.exe --import tsx/esm C:\src\fork\apps\cli\src\bin.ts", True),
        ("node --require /opt/hook.cjs /usr/local/bin/dsh web", True),
        ("node-22 /usr/local/bin/dsh", True),
        ("bun run /usr/local/bin/dsh", True),
        ("dsh-tui", True),
        ("node /usr/lib/node_modules/dsh-tui/bin/cli.js", True),
        ("node server.js dsh", False),
        ("node --require /opt/hook.cjs server.js dsh", False),
        ("node-gyp dsh", False),
        ("vim /usr/lib/node_modules/@deepseek-ai/dsh/lib/bin.js", False),
        ("vim apps/cli/src/bin.ts", False),
    ],
)
def test_command_lines(command, is_host):
    assert is_host_command(command.split()) == is_host


def test_a_host_counts_only_on_its_own_home(start, home):
    start(DSH)
    assert running_host(home.path) is None
    host = start(DSH, DSH_HOME=home.path)
    assert str(running_host(home.path)) == f"dsh, process {host.pid}"


@pytest.mark.parametrize("spelling", ["{name}", "./{name}/sessions/..", "~/../{name}"])
def test_a_home_is_found_from_the_hosts_own_directories(start, home, spelling):
    assert is_seen(start(DSH, DSH_HOME=spelling.format(name=home.path.name)), home)


def test_homes_are_compared_by_identity(start, home, tmp_path, monkeypatch):
    """A bind mount gives one directory two paths, and neither is a link to the other."""
    mount, real_stat = tmp_path / "mount", os.stat
    monkeypatch.setattr(os, "stat", lambda path, **options: real_stat(home if path == mount else path, **options))
    assert is_seen(start(DSH, DSH_HOME=mount), home)


@on_linux
def test_a_javascript_runtime_that_watches_the_home_blocks_a_pin(start, dsh, home):
    home.add(Log("s"))
    host = start("my-assistant", THREAD="V8Worker", WATCHED=home.path)
    assert f"a host is running (my-assistant, process {host.pid})" in dsh.blocked("pin", "s")


@on_linux
def test_other_watchers_are_no_hosts(start, home, tmp_path):
    home.index()
    tree = os.pathsep.join(str(home / name) for name in ("", "sessions", "storages"))
    start("file-manager", WATCHED=home.path)
    start("node server.js", THREAD="V8Worker", WATCHED=tmp_path)
    start("node editor.js", THREAD="V8Worker", WATCHED=tree)
    assert running_host(home.path) is None
    assert is_seen(start(DSH, WATCHED=tree), home)


@on_linux
def test_a_watch_on_the_same_inode_of_another_disk_is_not_on_the_home(home):
    status = home.path.stat()
    device = os.major(status.st_dev) << 20 | os.minor(status.st_dev)
    here, elsewhere = (Watches(f"inotify wd:1 ino:{status.st_ino:x} sdev:{d:x} mask:2") for d in (device, 0xFFF00001))
    assert (here.include(home.path), elsewhere.include(home.path)) == (True, False)


@on_linux
def test_a_program_that_loaded_the_hosts_native_code_is_a_host(start, home):
    start("my-server", DSH_HOME=home.path, LIBRARY=home.write("../modules/sharp/sharp.node", b"x"))
    assert running_host(home.path) is None
    library = home.write("../modules/@deepseek-ai/node-addon-system/system.node", b"x")
    assert is_seen(start("my-assistant", DSH_HOME=home.path, LIBRARY=library), home)


@pytest.mark.parametrize(
    ("command", "packed", "is_host"),
    [
        ("Whale", "resources/app.asar.unpacked/node_modules/@deepseek-ai/node-addon-system/package.json", True),
        ("Whale", "../Resources/app/node_modules/@deepseek-ai/dsh/package.json", True),
        ("Whale /opt/node_modules/@deepseek-ai/dsh/lib/bin.js web", "resources/app.asar", True),
        ("Whale", "resources/app.asar", False),
    ],
)
def test_a_renamed_electron_shell(start, home, tmp_path, command, packed, is_host):
    (folder := tmp_path / "Whale/program").mkdir(parents=True)
    home.write(folder / packed)
    shell = start(command, DSH_HOME=home.path)
    shell.exe = lambda: str(folder / "Whale")
    assert is_seen(shell, home) == is_host


def test_the_sandboxed_windows_of_an_electron_app_are_no_hosts(start, home, monkeypatch):
    monkeypatch.setattr(Watches, "of", raising(PermissionError()))
    start("electron --type=renderer").name = lambda: "electron"
    assert running_host(home.path) is None
    (app := start("electron main.js")).name = lambda: "electron"
    assert str(running_host(home.path)) == f"or may be: dshdb cannot examine electron, process {app.pid}"


@as_root
@pytest.mark.parametrize(
    ("owner", "group", "mode", "counts"),
    [
        (0, 0, 0o755, False),
        (0, 0, 0o775, False),
        (0, OTHER_USER, 0o755, False),
        (0, OTHER_USER, 0o775, True),
        (0, 0, 0o777, True),
        (OTHER_USER, 0, 0o700, True),
    ],
)
def test_another_users_host_counts_only_if_it_could_write_here(start, home, owner, group, mode, counts):
    os.chown(home, owner, group)
    (home / "sessions").chmod(0o700)
    home.path.chmod(mode)
    host = start(DSH, BECOME=OTHER_USER)
    host.environ = raising(psutil.AccessDenied())  # as for anyone but root
    assert is_seen(host, home) == counts


@as_root
def test_a_host_of_roots_could_write_anywhere(start, home):
    for folder in (home.path, home / "sessions"):
        os.chown(folder, OTHER_USER, OTHER_USER)
    host = start(DSH)
    host.environ = raising(psutil.AccessDenied())
    assert is_seen(host, home)


@pytest.mark.parametrize("error", [OSError(errno.EINVAL, "Invalid"), FileNotFoundError(), psutil.AccessDenied()])
@pytest.mark.parametrize("question", ["environ", "cwd"])
def test_a_host_that_cannot_be_examined_counts(start, home, question, error):
    host = start(DSH)
    setattr(host, question, raising(error))
    assert str(running_host(home.path)) == f"or may be: dshdb cannot examine dsh, process {host.pid}"


def test_a_hidden_command_line_counts_only_if_the_failure_is_unexplained(start, home):
    process = start()
    process.cmdline = raising(psutil.AccessDenied())
    assert running_host(home.path) is None
    process.cmdline = raising(OSError(errno.EINVAL, "Invalid"))
    assert is_seen(process, home)


def test_a_host_that_has_ended_does_not_count(start, home):
    host = start(DSH, DSH_HOME=home.path)
    host.kill()
    host.wait()
    assert running_host(home.path) is None


def test_a_failure_to_list_the_processes_blocks_a_pin(dsh, home, monkeypatch):
    home.add(Log("s"))
    monkeypatch.setattr(psutil, "process_iter", raising(OSError("out of handles")))
    assert "cannot list the processes: out of handles" in dsh.blocked("pin", "s")


def test_a_directory_that_cannot_be_listed_may_hold_an_open_session(start, home, monkeypatch):
    monkeypatch.setattr(hosts.os, "listdir", raising(PermissionError(errno.EACCES, "Denied", "sessions")))
    why = f"{home / 'sessions'}: it cannot be read: Permission denied"
    assert str(running_host(home.path)) == f"or may be: dshdb cannot check every session's lock: {why}"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no lock files")
def test_a_lock_file_that_cannot_be_opened_may_be_held(start, home):
    lock = home.add(Log("s")).with_name(layout.LOCK)
    lock.symlink_to(lock)
    assert is_held(lock.parent)
    assert str(running_host(home.path)).endswith(str(lock))
