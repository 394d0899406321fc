from docedit.cli import progress
from docedit.models.base import Progress


def test_without_a_terminal_long_work_tells_the_time_left_now_and_then(monkeypatch, capsys):
    display = progress.Display()
    for second, done in [(1000, 1), (1010, 3), (1020, 5), (1025, 6), (1100, 51), (1200, 100)]:
        monkeypatch.setattr(progress.time, "monotonic", lambda second=second: second)
        display(Progress("files", done, 100, "steps", overall=True))
        display(Progress("Reading", done, 100, "steps"))
    assert capsys.readouterr().err == "files: 5 of 100, about 8 minutes left\nfiles: 51 of 100, about 2 minutes left\n"
