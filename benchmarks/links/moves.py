"""Makes 20 moves and renames in a copy of a real site, with no edit by hand. Its own generator is the judge.

python -m benchmarks.links.moves GENERATOR=PAGES…

PAGES is a folder of pages in a git checkout. The generator's settings are in the nearest folder above, or beside it.
Among the steps are a folder, several sources, an image, sections, headings, and pages that move again or move back.

The site is built at its strictest before and after. It passes if no step is refused, the build warns of nothing new,
as many pages are built, no link in them or their menus is newly broken, each old address still leads to a page if the
site keeps redirects, and undoing the steps restores the bytes and the mode of every file.

docedit rewrites no source code. Where it names a link in a site's own component, the trial makes the change that the
warning spells out, and says how many it made.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from benchmarks.links.built import BuiltSite
from benchmarks.links.sites import NEW_WORDS, Step, run

STEPS = 20
_MOST_SHOWN = 12
_WARNING = re.compile(
    r".*(?:warn|error|dead link|unresolved|broken|not found|not included|does not contain).*", re.IGNORECASE
)
_REDIRECTS = "redirect_maps|client-redirects|output.html.redirect|rediraffe_|redirect-from|^aliases|^..redirects"
_ADVICE = re.compile(
    r"mention at (\S*src/\S+\.[jt]sx?):(\d+) of (/\S*) must be changed by hand: that is now (/\S*?)\.?$"
)
_NOT_MOVED_ALONE = re.compile(r"_?index|README|SUMMARY|404|.*\.[a-z]{2}(?:-\w+)?")
_NOT_THE_SITE = (".git", ".docedit", "node_modules", ".cache", ".astro", ".quarto", "__pycache__")


class Generator(NamedTuple):
    # Patterns, of which one must match.
    settings: str
    command: str
    # Its folder, if the command cannot be given one.
    writes_to: str = ""

    def home(self, pages: Path) -> Path:
        patterns = [start + name for start in ("", "*/") for name in self.settings.split()]
        found = (file for folder in (pages, *pages.parents) for pattern in patterns for file in folder.glob(pattern))
        return next(found).parent


GENERATORS = {
    "mkdocs": Generator("mkdocs.yml", "mkdocs build --strict --site-dir OUT"),
    # For these two, the strict mode would stop at a warning that the site has already.
    "zensical": Generator("mkdocs.yml", "zensical build --clean", writes_to="site"),
    "sphinx": Generator("conf.py", "sphinx-build --quiet --fresh-env --nitpicky . OUT"),
    "jekyll": Generator("_config.yml", "jekyll build --strict_front_matter --disable-disk-cache --destination OUT"),
    "docusaurus": Generator("docusaurus.config.*", "npx --no docusaurus build --no-minify --out-dir OUT"),
    "vitepress": Generator(".vitepress", "npx --no vitepress build --outDir OUT"),
    "starlight": Generator("astro.config.*", "npx --no astro build", writes_to="dist"),
    "quarto": Generator("_quarto.yml", "quarto render --to html", writes_to="_site"),
    "mdbook": Generator("book.toml", "mdbook build --dest-dir OUT"),
    # --panicOnWarning would stop at a warning that the site has already.
    "hugo": Generator("hugo.toml config", "hugo --printPathWarnings --baseURL / --destination OUT"),
}


class Restructuring:
    """Chooses each step from the files as they then are, with none of docedit's code."""

    def __init__(self, pages: Path) -> None:
        self._folder, self._random = pages, random.Random(1)

    def steps(self) -> Iterator[Step]:
        folder = self._random.choice(sorted({page.parent for page in self._units()} - {self._folder}))
        yield _move(folder, self._folder / "topics" / f"all-{folder.name}")
        first, second, third = self._random.sample(self._units(), 3)
        yield _move(first, second, self._folder / "topics")
        yield _move(third, away := third.with_stem("away"))
        yield _move(away, further := self._folder / away.with_stem("further").name)
        yield _move(further, third)
        for words in NEW_WORDS[:3]:
            page, heading = self._heading()
            change = {"op": "replace", "find": heading, "content": heading + words}
            yield ["apply", str(page), "-", "--with", "."], json.dumps({"changes": [change]})
        for _ in range(2):
            page, heading = self._heading()
            other = self._random.choice([other for other in self._pages() if other != page])
            yield _move(f"{page}#{heading.lstrip('# ')}", other)
        images = [file for file in sorted(self._folder.rglob("*")) if file.suffix in (".png", ".svg", ".jpg")]
        for image in [image for image in images if image.name in self._text()][:1]:
            yield _move(image, image.parent / "pictures" / f"new-{image.name}")
        while True:
            page = self._random.choice(self._units())
            folder = self._random.choice([page, *self._random.sample(self._units(), 2)]).parent
            yield _move(page, folder / page.with_stem(f"{page.stem}-{self._random.randrange(1000)}").name)

    def _pages(self) -> list[Path]:
        """A page that stands for its folder moves only with that, and a translation only with its original."""
        pages = (page for page in sorted(self._folder.rglob("*")) if page.suffix in (".md", ".mdx", ".qmd"))
        plain = [page for page in pages if not _NOT_MOVED_ALONE.fullmatch(page.stem)]
        return plain or sorted(self._folder.glob("*/**/index.md"))

    def _units(self) -> list[Path]:
        """On a site where every page has a folder of its own, those move."""
        return [page.parent if page.stem == "index" else page for page in self._pages()]

    def _text(self) -> str:
        return "".join(page.read_text(encoding="utf-8") for page in self._pages())

    def _heading(self) -> tuple[Path, str]:
        """One whose words stand once in its page, and that seems to have a link to it, if there is any such."""
        headings, whole = [], self._text()
        for page in self._pages():
            prose = re.sub(r"(?ms)^(```+).*?^\1", "", text := page.read_text(encoding="utf-8"))
            headings += ((page, line) for line in re.findall(r"(?m)^##+ [\w ]+$", prose) if text.count(line) == 1)
        linked = [found for found in headings if f"#{'-'.join(found[1].lower().split()[1:])})" in whole]
        return self._random.choice(linked or headings)


def _move(*paths: Path | str) -> Step:
    return ["move", *map(str, paths)], None


class Build(NamedTuple):
    status: int
    warnings: list[str]
    site: BuiltSite

    @property
    def page_count(self) -> int:
        return sum(not page.redirect for page in self.site.pages.values())


def build(generator: Generator, home: Path, out: Path) -> Build:
    command = [str(out) if word == "OUT" else word for word in generator.command.split()]
    done = subprocess.run(command, cwd=home, capture_output=True, text=True, env=os.environ | {"NO_COLOR": "1"})
    if generator.writes_to and not done.returncode:
        shutil.move(home / generator.writes_to, out)
    return Build(done.returncode, _WARNING.findall(done.stdout + done.stderr), BuiltSite(out))


def host_redirects() -> dict[str, str]:
    """Those of `_redirects` and `netlify.toml`, without slashes at their ends."""
    rules = []
    for file in files():
        if file.name == "_redirects":
            rules += re.findall(r"(?m)^(/\S*)\s+(\S+)", file.read_text(encoding="utf-8"))
        elif file.name == "netlify.toml":
            listed = tomllib.loads(file.read_text(encoding="utf-8")).get("redirects", [])
            rules += ((rule["from"], rule["to"]) for rule in listed)
    return {old.strip("/"): new for old, new in rules}


def dead_addresses(before: BuiltSite, after: BuiltSite) -> Iterator[str]:
    """An address lives if it leads to a page, directly or by one redirect."""
    redirects = host_redirects()
    for name in sorted(file.relative_to(before.folder).as_posix() for file in before.pages):
        file, route = after.folder / name, re.sub(r"(/?index)?\.html$", "", name)
        page = after.pages.get(file)
        if redirect := page.redirect if page else redirects.get(route, redirects.get(name)):
            page = after.pages.get(after.file_at(urlsplit(redirect).path, file))
        # Hugo's numbered lists of posts are no pages of the source, nor is what Docusaurus makes for `fromExtensions`.
        if (not page or page.redirect) and not re.search(r"/page/\d+$|\.html$", route):
            yield name


def files() -> list[Path]:
    return [file for file in Path().rglob("*") if file.is_file() and not set(_NOT_THE_SITE) & set(file.parts)]


def fingerprint(paths: list[Path]) -> dict[Path, tuple[int, bytes]]:
    return {file: (file.stat().st_mode, file.read_bytes()) for file in paths}


def take_advice(warning: str) -> Iterator[Path]:
    if advice := _ADVICE.search(warning):
        file, index = Path(advice[1]), int(advice[2]) - 1
        lines = file.read_text(encoding="utf-8").split("\n")
        lines[index] = lines[index].replace(advice[3], advice[4], 1)
        file.write_text("\n".join(lines), encoding="utf-8")
        yield file


def faults(generator: Generator, pages: Path, scratch: Path) -> Iterator[tuple[str, list[str]]]:
    """Each kind of fault, and its cases. The working folder is the project."""
    home = generator.home(pages)
    search = ["git", "grep", "-qE", _REDIRECTS, "--", str(home), str(pages), ":!*.rs", ":!*lock*"]
    keeps_redirects = bool(host_redirects()) or not subprocess.run(search, check=False).returncode
    own = files()
    before = build(generator, home, scratch / "before")
    # Quarto adds to `.gitignore`.
    first_bytes = fingerprint(own)
    left_by_build = set(files()) - first_bytes.keys()
    if before.status:
        raise SystemExit("\n".join(("The site does not build as it is.", *before.warnings)))
    sessions, refused, advised = [], [], list[Path]()
    for _, (arguments, text) in zip(range(STEPS), Restructuring(pages).steps(), strict=False):
        report = run(arguments, text)
        print(f"  {' '.join(arguments)}: {len(report['links'])} followed")
        for problem in report["problems"]:
            print(f"      {problem['message']}")
            advised += take_advice(problem["message"])
        if report["written"]:
            sessions.append(report["session"])
        else:
            refused.append(f"{' '.join(arguments)}: {report['error']}")
    print(f"  {len(advised)} links in components were changed as advised")
    yield "refused steps", refused
    moved = set(files())
    # Generators take a page's date from git, and warn of one that it does not track.
    for command in ("git add --all", "git -c user.name=trial -c user.email=trial@example.org commit -qnm Restructure"):
        subprocess.run(command.split(), check=True)
    after = build(generator, home, scratch / "after")
    yield "failed builds", [f"exit status {after.status}"] if after.status else []
    # An old warning may now name another path.
    is_worse = len(after.warnings) > len(before.warnings)
    yield "new warnings", [line for line in after.warnings if is_worse and line not in before.warnings]
    yield (
        "pages lost",
        [f"{after.page_count} of {before.page_count} are built"] * (after.page_count < before.page_count),
    )
    old, new = (built.site.links(with_theme=True) for built in (before, after))
    print(
        f"  {before.page_count} pages; {old.working} links worked, and {new.working} do; redirects: {keeps_redirects}"
    )
    yield "newly broken links", sorted(new.broken.keys() - old.broken.keys())
    yield "headings that lost their links", sorted(old.aims.keys() - new.aims.keys())
    yield "dead addresses", list(dead_addresses(before.site, after.site)) if keeps_redirects else []
    left_by_build |= set(files()) - moved
    for session in reversed(sessions):
        run(["undo", ".", "--id", str(session)])
    for file in advised:
        file.write_bytes(first_bytes[file][1])
    last_bytes = fingerprint([file for file in files() if file not in left_by_build])
    changed = (file for file in first_bytes | last_bytes if first_bytes.get(file) != last_bytes.get(file))
    yield "files not restored", list(map(str, changed))


def passes(generator: Generator, pages: Path) -> bool:
    project = next(folder for folder in (pages, *pages.parents) if (folder / ".git").exists())
    with tempfile.TemporaryDirectory() as name:
        copy = Path(name, project.name)
        shutil.copytree(project, copy, symlinks=True, ignore=shutil.ignore_patterns(".docedit", "node_modules"))
        home = generator.home(pages).relative_to(project)
        for folder in (home, *home.parents):
            if (project / folder / "node_modules").exists():
                (copy / folder / "node_modules").symlink_to(project / folder / "node_modules")
        os.environ["DOCEDIT_HOME"] = str(Path(name, "home"))
        os.chdir(copy)
        found = dict(faults(generator, pages.relative_to(project), Path(name)))
    for kind, cases in found.items():
        print(f"  {kind}: {len(cases)}", *(f"      {case[:200]}" for case in cases[:_MOST_SHOWN]), sep="\n")
    return not any(found.values())


def main() -> None:
    sites = [argument.partition("=") for argument in sys.argv[1:]]
    if not sites or any(name not in GENERATORS or not Path(pages).is_dir() for name, _, pages in sites):
        raise SystemExit(f"Name each site as GENERATOR=FOLDER, where GENERATOR is one of {', '.join(GENERATORS)}.")
    failed = []
    for name, pages in [(name, Path(pages).resolve()) for name, _, pages in sites]:
        print(f"{name}: {pages}")
        if not passes(GENERATORS[name], pages):
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
