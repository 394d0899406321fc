"""A running `docedit edit`, and the browser that looks at it."""

import os
import shutil
import signal

from tests.steps.world import PATIENCE


def launch_chromium(playwright, home):
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        raise RuntimeError("The page's tests need Chromium on PATH. On Debian: apt install chromium")
    env = {"PATH": os.environ["PATH"], "HOME": str(home)}
    return playwright.chromium.launch(executable_path=program, env=env, args=["--disable-gpu", "--disable-quic"])


class Editor:
    def __init__(self, world, arguments):
        self._world = world
        self.process = world.start(f"{getattr(world, 'program', 'docedit')} edit --no-browser {arguments}")
        self.address = self.process.stdout.readline().decode().strip()
        assert self.address, world.finish(self.process).stderr

    def stop(self):
        """Press Ctrl-C. Fails if the server printed a traceback at any time."""
        if self.process.returncode is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(PATIENCE)
            self._world.finish(self.process)
