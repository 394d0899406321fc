"""Recall and false alarms of secret detectors: python -m benchmarks.memory.secrets [tuning|aside]

detect-secrets and kingfisher are compared too, where they are on PATH, with their online checks switched off.
"""

import base64
import json
import random
import re
import shutil
import string
import subprocess
import sys
import tempfile
import tomllib
import uuid
from pathlib import Path

import redact_secret

from docedit.memory.secrets import redact_known_forms

# For each program: its arguments to scan the working folder, and the files that its output names.
PROGRAMS = {
    "detect-secrets": ("scan --all-files --no-verify", lambda output: json.loads(output)["results"]),
    "kingfisher": (
        "scan . --no-validate --no-update-check --no-dedup --format jsonl",
        lambda output: re.findall(r"\d+\.txt", output),
    ),
}


def labelled(part):
    """Texts, each with the secret in it. An ordinary one has none."""
    chance = random.Random(0)

    def letters(alphabet, count):
        return "".join(chance.choices(alphabet, k=count))

    makers = {
        "HEX": lambda: letters("0123456789abcdef", 32),
        "MIXED": lambda: letters(string.ascii_letters + string.digits, 36),
        "BASE64": lambda: base64.b64encode(chance.randbytes(64)).decode(),
        "UUID": lambda: str(uuid.UUID(int=chance.getrandbits(128))),
        "PASSWORD": lambda: chance.choice(["Walnut", "otter", "Bl4ze", "k9Lm"]) + letters("23456789", 3) + "x",
        "WORDS": lambda: "".join(chance.sample(["maple", "river", "candle", "zebra", "plum"], 3)),
    }
    texts = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))[part]
    cases = []
    for text in texts["secret"]:
        text = re.sub(rf"\$({'|'.join(makers)})", lambda name: f"⟦{makers[name[1]]()}⟧", text)
        cases.append((re.sub("[⟦⟧]", "", text), re.search("⟦(.*?)⟧", text)[1]))
    return cases + [(text, "") for text in texts["ordinary"]]


def flagged_by_docedit(text, secret):
    """A secret counts only if it is gone. The other detectors need only report something in its text."""
    hidden = redact_known_forms(text)
    return secret[:6] not in hidden and secret[-6:] not in hidden if secret else hidden != text


def flagged_by_program(name, cases):
    arguments, files_in = PROGRAMS[name]
    with tempfile.TemporaryDirectory() as folder:
        for number, (text, _) in enumerate(cases):
            Path(folder, f"{number}.txt").write_text(f"{text}\n", encoding="utf-8")
        output = subprocess.run([name, *arguments.split()], cwd=folder, capture_output=True, text=True).stdout
    found = {Path(file).stem for file in files_in(output)}
    return [str(number) in found for number in range(len(cases))]


def main(part="aside"):
    cases = labelled(part)
    results = {
        "docedit": [flagged_by_docedit(*case) for case in cases],
        "redact-secret alone": [bool(redact_secret.scan(text)) for text, _ in cases],
        **{name: flagged_by_program(name, cases) for name in PROGRAMS if shutil.which(name)},
    }
    for (text, secret), flagged in zip(cases, results["docedit"], strict=True):
        if flagged != bool(secret):
            print("missed:" if secret else "false alarm:", repr(text))
    secrets = sum(bool(secret) for _, secret in cases)
    for name, flags in results.items():
        found, alarms = sum(flags[:secrets]), sum(flags[secrets:])
        print(f"{name}: found {found} of {secrets}, with {alarms} false alarms in {len(cases) - secrets}")


if __name__ == "__main__":
    main(*sys.argv[1:])
