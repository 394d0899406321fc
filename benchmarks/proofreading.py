"""python -m benchmarks.proofreading FOLDER [--seed N] [--model MODEL]

Puts 40 slips into the prose of a copy of FOLDER, runs `docedit process -i "fix the typos"` on it, and counts the slips
that are mended byte for byte. Every other change is printed, for a person to judge. `typos` and `codespell` get the
same pages, and must be on PATH.

16 slips are misspellings from codespell's dictionary, which favours it. 16 are keyboard slips, which may by chance make
another word. 4 are doubled words, and 4 are words that sound alike. Prose is found without docedit's own code.
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from difflib import SequenceMatcher
from os import times
from pathlib import Path

import click
from markdown_it import MarkdownIt

_KINDS = ["misspelt"] * 16 + ["keyboard"] * 16 + ["doubled"] * 4 + ["sounds alike"] * 4
_SOUND_ALIKE = {"its": "it's", "their": "there", "than": "then", "your": "you're", "too": "to", "affect": "effect"}
_NOT_PROSE = re.compile(r"`[^`]*`|\]\([^)]*\)|\]\[[^\]]*\]|<[^>]*>|\{[^}]*\}")


def _places(text: str) -> list[re.Match[str]]:
    """Words in lower case, with a space on each side, in paragraphs."""
    starts, found = [0, *(end.end() for end in re.finditer("\n|\\Z", text))], []
    blanked = re.sub(r"(?s)\A---\n.*?\n---\n", lambda front: re.sub(".", " ", front[0]), text)
    for token in MarkdownIt().parse(blanked):
        if token.type == "paragraph_open" and token.map:
            start, end = (starts[line] for line in token.map)
            prose = " " * start + _NOT_PROSE.sub(lambda syntax: "#" * len(syntax[0]), text[start:end])
            found += re.finditer(r"(?<=\w )[a-z]{2,}(?= )", prose)
    return found


def _slip(word: str, kind: str, misspellings: dict[str, list[str]], chance: random.Random) -> str:
    """The word itself, if it cannot have a slip of this kind."""
    if kind == "doubled":
        return f"{word} {word}"
    if kind == "sounds alike":
        return _SOUND_ALIKE.get(word, word)
    if kind == "misspelt" or len(word) < 4:
        return chance.choice(misspellings.get(word, [word])) if kind == "misspelt" else word
    at = chance.randrange(1, len(word) - 1)
    first, second = word[at : at + 2]
    return word[:at] + chance.choice((second + first, second, first + first + second)) + word[at + 2 :]


def _misspellings() -> dict[str, list[str]]:
    program = Path(shutil.which("codespell") or sys.exit("codespell is not on PATH.")).resolve()
    (dictionary,) = program.parents[1].glob("lib/*/site-packages/codespell_lib/data/dictionary.txt")
    found = defaultdict(list)
    for line in dictionary.read_text("utf-8").splitlines():
        wrong, _, right = line.partition("->")
        found[right].append(wrong)
    return found


def _differences(old: str, new: str) -> dict[int, tuple[str, str]]:
    """By line number, the words that differ."""
    found = {}
    for number, (ours, theirs) in enumerate(zip(old.split("\n"), new.split("\n"), strict=True)):
        if ours != theirs:
            a, b = ours.split(" "), theirs.split(" ")
            steps = [step for step in SequenceMatcher(None, a, b, autojunk=False).get_opcodes() if step[0] != "equal"]
            found[number] = (
                " … ".join(" ".join(a[max(0, i - 2) : j + 2]) for _, i, j, _, _ in steps),
                " … ".join(" ".join(b[max(0, k - 2) : m + 2]) for _, _, _, k, m in steps),
            )
    return found


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seed", default=0)
@click.option("--model", default="local", show_default=True)
def main(folder: Path, seed: int, model: str) -> None:
    pages = {path.relative_to(folder): path.read_text("utf-8") for path in sorted(folder.rglob("*.md"))}
    chance, misspellings, spoilt, kinds = random.Random(seed), _misspellings(), dict(pages), {}
    places = [(name, word) for name, text in pages.items() for word in _places(text)]
    chance.shuffle(places)
    slips = []
    for kind in _KINDS:
        for name, word in places:
            line, slip = pages[name].count("\n", 0, word.start()), _slip(word[0], kind, misspellings, chance)
            if slip != word[0] and (name, line) not in kinds:
                kinds[name, line] = kind
                slips.append((word.span(), name, slip))
                break
    for (start, end), name, slip in sorted(slips, reverse=True):
        spoilt[name] = spoilt[name][:start] + slip + spoilt[name][end:]
    click.echo(f"{len(pages)} pages, {sum(len(text.split()) for text in pages.values()):,} words, {len(slips)} slips")
    docedit = [sys.executable, "-m", "docedit", "process", ".", "-i", "fix the typos", "--yes", "--model", model]
    for tool, command in {"typos": ["typos", "-w"], "codespell": ["codespell", "-w"], "docedit": docedit}.items():
        with tempfile.TemporaryDirectory() as copy:
            for name, text in spoilt.items():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                (copy / name).write_text(text, "utf-8")
            started, used = time.monotonic(), sum(times()[2:4])
            subprocess.run(command, cwd=copy, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
            cost = f"{time.monotonic() - started:.0f} s, {sum(times()[2:4]) - used:.0f} CPU s"
            left = {
                (name, line): words
                for name, text in pages.items()
                for line, words in _differences(text, (copy / name).read_text("utf-8")).items()
            }
        missed = len(left.keys() & kinds.keys())
        click.echo(f"{tool}: {len(slips) - missed} mended, {len(left) - missed} other lines changed; {cost}")
        for (name, line), (old, new) in left.items():
            if tool == "docedit" or (name, line) not in kinds:
                click.echo(f"  {kinds.get((name, line), 'other')}: {name}:{line + 1}: {old!r} is now {new!r}")


if __name__ == "__main__":
    main()
