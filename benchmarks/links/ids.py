"""Compares the ids that docedit gives awkward headings with those of each real generator. The bar is 99% for each.

python -m benchmarks.links.ids PACKAGES [HEADINGS]

PACKAGES is a folder in which npm has installed github-slugger, @docusaurus/mdx-loader@3, @astrojs/markdown-remark@6,
vitepress@1 and @mintlify/common. PATH must have node, hugo, mdbook, pandoc, ruby with kramdown-parser-gfm, and
myst-parser's commands. HEADINGS is a file with one to a line; by default the 200 model-written ones beside this file.

All the headings stand on one page, so the numbering of twins counts. Each generator renders that page with its default
settings. For GitHub and Mintlify, which are services, github-slugger and Mintlify's library get each heading's text.
"""

import html
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from markdown import markdown
from pymdownx.slugs import slugify

from docedit.markdown.document import Document
from docedit.sites.ids import IdStyle, ids_in_style

HERE = Path(__file__).parent
BAR = 0.99
KRAMDOWN = 'puts Kramdown::Document.new(STDIN.read, input: "GFM").to_html'


def output(*command: str, page: str = "", folder: Path | None = None) -> str:
    return subprocess.run(command, input=page, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def ids_in(markup: str, tag: str = "h2") -> list[str]:
    found = (re.search(r' id="([^"]*)"', attributes) for attributes in re.findall(rf"<{tag}\b([^>]*)>", markup))
    return [html.unescape(id[1]) if id else "" for id in found]


def built(files: dict[str, str], command: str, result: str) -> str:
    with tempfile.TemporaryDirectory() as name:
        for file, text in files.items():
            Path(name, file).parent.mkdir(exist_ok=True)
            Path(name, file).write_text(text, encoding="utf-8")
        output(*command.split(), folder=Path(name))
        return Path(name, result).read_text(encoding="utf-8")


def real_ids(page: str, packages: Path) -> Iterator[tuple[IdStyle, list[str]]]:
    script = (HERE / "sluggers.mjs").read_text(encoding="utf-8")
    for style in ("github", "docusaurus", "starlight", "starlight 5", "vitepress", "mintlify"):
        yield style, output("node", "--input-type=module", "-e", script, style, page=page, folder=packages).splitlines()
    for style, toc in (("mkdocs", {}), ("pymdownx", {"slugify": slugify(case="lower")})):
        extensions = ["toc", "attr_list", "pymdownx.emoji", "pymdownx.tilde"]
        yield style, ids_in(markdown(page, extensions=extensions, extension_configs={"toc": toc}))
    yield "myst 6", ids_in(output("myst-anchors", page=page))
    # Sphinx sets this prefix.
    yield "docutils", ids_in(output("myst-docutils-html5", "--report=5", "--auto-id-prefix=id", page=page), "section")
    yield "kramdown", ids_in(output("ruby", "-Ku", "-r", "kramdown", "-e", KRAMDOWN, page=page))
    yield "pandoc", ids_in(output("pandoc", "--wrap=none", "--quiet", page=page))
    book = {"book.toml": "", "src/SUMMARY.md": "[A](a.md)", "src/a.md": page}
    yield "mdbook", ids_in(built(book, "mdbook build", "book/a.html").partition("<main>")[2])
    site = {"hugo.toml": "", "layouts/home.html": "{{ .Content }}", "content/_index.md": page}
    yield "hugo", ids_in(built(site, "hugo --quiet", "public/index.html"))


def main() -> None:
    packages, file, *_ = *map(Path, sys.argv[1:]), HERE / "headings.txt"
    headings = file.read_text(encoding="utf-8").splitlines()
    page = "".join(f"## {heading}\n\n" for heading in headings)
    anchors = [anchor for anchor in Document(page).anchors if anchor.level]
    shares = []
    for style, real in real_ids(page, packages):
        rows = zip(headings, ids_in_style(anchors, style), real, strict=True)
        wrong = [f"    {heading!r}: {own!r}, not {right!r}" for heading, own, right in rows if own != right]
        print(f"{style}: {len(headings) - len(wrong)} of {len(headings)}", *wrong, sep="\n")
        shares.append(1 - len(wrong) / len(headings))
    sys.exit(min(shares) < BAR)


if __name__ == "__main__":
    main()
