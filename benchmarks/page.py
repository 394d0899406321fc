"""What a key, and opening a project, cost in the editor page: `python -m benchmarks.page`. Needs Chromium."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, expect, sync_playwright

from benchmarks.documents import specification
from tests.page.editor import Editor, launch_chromium
from tests.steps.world import World

SIZES = {"10 KB": 10_000, "1 MB": 1_000_000}
# With pauses between the phrases, so that saving, the markers and the preview all take their turns.
PHRASES = ["the kiosk prints a receipt ", "for every book that it takes ", "and files it by the hour "] * 3
PAGES, OPENINGS = (10, 5000), 5
KEY_MS, PAUSE_MS = 70, 600
# From the key going down, including any wait for a busy page, until the frame that shows it is drawn.
TIMING = """() => {
    window.waits = [];
    addEventListener("keydown", ({ timeStamp }) =>
        requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - timeStamp))), true);
}"""


def typing(browser: Browser, size: int, preview: bool) -> tuple[float, float, float]:
    """The page's own work for each key, and the median and 95th percentile of the wait, in milliseconds."""
    with tempfile.TemporaryDirectory() as folder, World(Path(folder, "project")) as world:
        text = specification(size).replace("\n## 2. ", "\n/@puffin: shorten this @/\n\n## 2. ")
        world.write("spec.md", text)
        world.env = {"PATH": str(Path(sys.executable).parent), "HOME": folder, "DOCEDIT_HOME": f"{folder}/home"}
        editor = Editor(world, "spec.md")
        world.callback(editor.stop)
        page = world.enter_context(browser.new_context(viewport={"width": 1280, "height": 800})).new_page()
        page.goto(editor.address)
        expect(page.get_by_role("button", name="Clean")).to_be_enabled(timeout=60_000)
        page.keyboard.press("Control+Alt+g")
        page.keyboard.type(str(text.count("\n", 0, text.index("\n## ", size // 2)) + 4) + "\n")
        if preview:
            page.keyboard.press("Control+e")
            page.locator(".preview h2").first.wait_for(state="attached")
        page.wait_for_timeout(3000)
        page.evaluate(TIMING)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def work() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        started = work()
        for phrase in PHRASES:
            page.keyboard.type(phrase, delay=KEY_MS)
            page.wait_for_timeout(PAUSE_MS)
        spent, waits = work() - started, page.evaluate("waits")
        expect(page.get_by_role("status", name="Save state")).to_have_text("Saved", timeout=60_000)
        if "".join(PHRASES) not in world.read():
            raise SystemExit("The typing did not reach the file.")
        return 1000 * spent / len(waits), statistics.median(waits), statistics.quantiles(waits, n=20)[-1]


def opening(browser: Browser, project: Path) -> float:
    """Milliseconds from starting `docedit edit` until its file is in the editor and in the tree."""
    with tempfile.TemporaryDirectory() as home, World(project) as world:
        world.env = {"PATH": str(Path(sys.executable).parent), "HOME": home, "DOCEDIT_HOME": home}
        page = world.enter_context(browser.new_context(viewport={"width": 1280, "height": 800})).new_page()
        started = time.perf_counter()
        editor = Editor(world, "part-0/page-0.md")
        world.callback(editor.stop)
        page.goto(editor.address)
        page.wait_for_function(
            "() => document.querySelector('.sheet .cm-line') && document.querySelector('.tree .file')"
        )
        return 1000 * (time.perf_counter() - started)


def openings(browser: Browser) -> list[float]:
    """The median for each size of project. They take turns, so that both meet the same load."""
    with tempfile.TemporaryDirectory() as folder:
        projects, text = [Path(folder, str(count)) for count in PAGES], specification(4000)
        for project, count in zip(projects, PAGES, strict=True):
            for number in range(count):
                file = project / f"part-{number // 100}/page-{number}.md"
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text)
        rounds = [[opening(browser, project) for project in projects] for _ in range(OPENINGS)]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        browser = launch_chromium(playwright, home)
        print(f"Chromium {browser.version}, {os.cpu_count()} cores. Milliseconds for each key:")
        print(f"{'':24}{'work':>8}{'median':>8}{'95th':>8}")
        for preview in (False, True):
            small, large = (typing(browser, size, preview) for size in SIZES.values())
            ratios = [big / little for big, little in zip(large, small, strict=True)]
            for name, figures in zip((*SIZES, "ratio"), (small, large, ratios), strict=True):
                print(f"{name + ', with preview' * preview:24}" + "".join(f"{one:8.2f}" for one in figures))
        few, many = openings(browser)
        print(f"Opening {PAGES[0]} pages: {few:.0f} ms; {PAGES[1]:,} pages: {many:.0f} ms; ratio {many / few:.2f}")


if __name__ == "__main__":
    main()
