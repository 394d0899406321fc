"""Precision and recall of the extractor: python -m benchmarks.memory.extraction [tuning|aside] [MODEL]"""

import sys
import tempfile
import tomllib
from datetime import datetime
from pathlib import Path

from docedit.memory import ProjectMemory
from docedit.memory.learn import approval
from docedit.memory.learn.extractor import plan_reading, read_sessions
from docedit.memory.sessions.model import SessionRecord
from docedit.memory.sessions.queries import add_session
from docedit.models.base import Options
from docedit.models.choose import choose_model
from docedit.project.settings import Settings


def proposed_for(utterance, model):
    """Each utterance is the one session of a new project."""
    with tempfile.TemporaryDirectory() as folder:
        memory, settings = ProjectMemory(Path(folder)), Settings()
        add_session(memory.project, SessionRecord(id="only", started=datetime.now(), turns=(("user", utterance),)))
        plan = memory.read(plan_reading, model, settings)
        list(read_sessions(memory.project, plan, model, settings, lambda _: None))
        return [proposal.item for proposal in memory.read(approval.waiting)]


def main(part="aside", spec="local"):
    labelled = tomllib.loads(Path(__file__).with_name("utterances.toml").read_text(encoding="utf-8"))[part]
    model = choose_model(spec, Options())
    flagged = {"keep": 0, "pass": 0}
    for label, utterances in labelled.items():
        for utterance in utterances:
            found = proposed_for(utterance, model)
            flagged[label] += bool(found)
            verdict = "right" if bool(found) == (label == "keep") else "WRONG"
            print(verdict, utterance, [(item.signal, item.category, item.text) for item in found], flush=True)
    kept, proposed, wanted = flagged["keep"], sum(flagged.values()), len(labelled["keep"])
    print(f"{part}: precision {kept}/{proposed} = {kept / max(proposed, 1):.2f}", end=", ")
    print(f"recall {kept}/{wanted} = {kept / wanted:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
