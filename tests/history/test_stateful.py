"""A quick subset of the runs of `python -m benchmarks.history`."""

from collections import Counter

from tests.history.sections import move_sections
from tests.history.sites import interleave, kill_once

ONCE_FAILED = (68, 418, 1639, 2259, 2424, 2837, 3115)


def test_any_mix_of_typing_edits_undo_and_redo_keeps_every_typed_word(tmp_path):
    counts = sum((interleave(tmp_path / str(seed), seed) for seed in range(40)), Counter())
    assert min(counts[name] for name in ("edits", "folder runs", "undos", "redos", "undos refused")) > 0


def test_an_operation_over_several_files_is_whole_or_absent_after_a_kill(tmp_path):
    counts = sum((kill_once(tmp_path / str(seed), seed) for seed in range(40)), Counter())
    assert min(counts[name] for name in ("kills between files", "left done", "rolled back")) > 0


def test_moves_suggestions_and_kills_keep_every_word_once(tmp_path):
    counts = sum((move_sections(tmp_path / str(seed), seed) for seed in (*range(40), *ONCE_FAILED)), Counter())
    names = ("moves", "moves during typing", "suggestions", "verdicts", "halves refused", "undos", "kills")
    assert min(counts[name] for name in names) > 0, counts
