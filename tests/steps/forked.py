"""Runs the `docedit` command in a fork of a process that has already imported it. Importing is most of a short run."""

import atexit
import multiprocessing
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

_STREAMS = (("stdin", "r"), ("stdout", "w"), ("stderr", "w"))
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *(f"docedit.cli.{name}" for name in ("editing", "history", "markup", "memory", "setup")),
        *("docedit.memory", "docedit.models.openai", "httpcore", "yaml"),
    ]
)


def can_fork(arguments, env):
    """Not with a variable that Python reads only as it starts."""
    settles_at_start = any(name.startswith(("PYTHON", "LC_", "TZ")) for name in env) or env.get("LANG") != "C.UTF-8"
    return arguments[0] == "docedit" and not settles_at_start


def run_forked(arguments, folder, env, stdin, timeout):
    """Returns the exit status, standard output and standard error."""
    with TemporaryDirectory() as name:
        files = Path(name)
        (files / "stdin").write_bytes(stdin)
        child = _FORKS.Process(target=_main, args=(arguments, folder, env, files))
        child.start()
        child.join(timeout)
        if child.exitcode is None:
            child.kill()
            raise TimeoutError(arguments)
        return child.exitcode, (files / "stdout").read_bytes(), (files / "stderr").read_bytes()


def _main(arguments, folder, env, files):
    from docedit.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    for descriptor, (name, mode) in enumerate(_STREAMS):
        with (files / name).open(mode) as file:
            os.dup2(file.fileno(), descriptor)
            stream = open(descriptor, mode, encoding="utf-8", closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
    sys.argv = [shutil.which("docedit"), *arguments[1:]]
    try:
        main()
    finally:
        atexit._run_exitfuncs()
