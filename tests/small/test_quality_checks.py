"""The quality benchmark's checks can tell a right result from the others."""

import pytest

from benchmarks.quality.tasks import EVERYDAY, load_tasks
from docedit.markdown.document import Document

TASKS = load_tasks()
NAMED = {task.name: task for task in TASKS}
each_task = pytest.mark.parametrize("task", TASKS + load_tasks(EVERYDAY), ids=lambda task: task.name)


@each_task
def test_the_reference_is_right(task):
    assert task.judge(task.reference, task.answer.reference if task.answer else "") == "right"


@each_task
def test_an_unedited_document_is_refused_or_wrong_if_its_markers_are_gone(task):
    assert task.judge(task.marked) == "refused"
    assert task.judge(task.original) == "wrong"


@each_task
def test_a_stray_change_is_wrong(task):
    assert task.judge(task.reference.replace("# ", "# A ", 1), task.answer.reference if task.answer else "") == "wrong"


@each_task
def test_docedit_sees_the_markers(task):
    document = Document(task.marked)
    assert len(document.markers) == task.marked.count("/@puffin:")
    assert document.clean == task.original


def test_a_wrong_answer_is_wrong():
    task = NAMED["fact-nearby"]
    assert task.judge(task.marked, "30 days.") == "wrong"


def test_half_a_rename_is_wrong_but_one_marker_of_two_is_refused():
    rename, two = NAMED["rename-a-product"], NAMED["grammar-and-value"]
    assert rename.judge(rename.marked.replace("Ledgerline is", "Tallybook is")) == "wrong"
    assert two.judge(two.marked.replace("you're", "your").replace(" /@puffin: fix the grammar @/", "")) == "refused"
