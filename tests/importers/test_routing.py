"""Which project a session goes to."""

import pytest

from docedit.errors import DoceditError
from docedit.memory.importers import service
from docedit.memory.importers.ledger import count_unsorted, list_unsorted
from docedit.memory.projects import known_projects, project_for_import
from tests.importers.conftest import Transcript, imported, listed, said


@pytest.fixture
def places(tmp_path, home):
    listed(tmp_path / "ledgerly", "work", ("invoice", "发票"))
    listed(tmp_path / "ledgerly/docs", "work")
    listed(tmp_path / "sourdough", "personal", ("starter",))
    for folder in ("stranger/.git", "ledgerly/vendored/.git", "unlisted/.docedit", "ledgerly-old", "tree", "scratch"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "tree/.git").write_text(f"gitdir: {tmp_path}/ledgerly/.git/worktrees/tree\n")
    (tmp_path / "link").symlink_to(tmp_path / "ledgerly")
    return tmp_path


@pytest.mark.parametrize(
    ("folder", "words", "edited", "expected"),
    [
        ("ledgerly/src", "Feed the starter for sourdough", [], "ledgerly"),
        ("ledgerly/docs/api", "Hello", [], "ledgerly/docs"),
        ("link", "Hello", [], "ledgerly"),
        ("tree", "Hello", [], "ledgerly"),
        ("unlisted/src", "Hello", [], "unlisted"),
        ("other-machine/ledgerly", "Hello", [], "ledgerly"),
        ("ledgerly-old", "Hello", [], None),
        ("ledgerly/vendored", "Hello", [], None),
        ("scratch", "An invoice", ["sourdough/a", "sourdough/b", "ledgerly/c"], "sourdough"),
        ("scratch", "Hello", ["sourdough/a", "ledgerly/c"], None),
        ("scratch", "Total the INVOICE.", [], "ledgerly"),
        ("scratch", "检查发票金额", [], "ledgerly"),
        ("scratch", "What is left to do in Sourdough?", [], "sourdough"),
        ("scratch", "Where can I buy a good sourdough?", [], None),
        ("scratch", "This is not for project sourdough, it is private", [], None),
        ("scratch", "Open the sourdough codebase", [], "sourdough"),
        ("scratch", "Read the docs on restarters", [], None),
        ("scratch", "The invoice for the starter", [], None),
        ("scratch", "This is project sourdough. Draft an invoice", [], "sourdough"),
        ("scratch", "An invoice", ["stranger/a"], None),
        ("stranger", "An invoice, as in the ledgerly project", [], None),
        ("stranger", "This is for the ledgerly project", [], "ledgerly"),
        ("deleted", "An invoice", ["deleted/a"], None),
    ],
)
def test_a_session_goes_where_it_belongs(places, folder, words, edited, expected):
    transcript = Transcript(places / folder)
    transcript.user(words)
    for name in edited:
        transcript.uses("Edit", file_path=str(places / name))
    report = imported()
    assert list(report.projects) == ([places / expected] if expected else [])
    assert report.unsorted == (not expected)
    assert {path.parent for path in places.rglob(".docedit")} == {places / "unlisted", *report.projects}


def test_the_working_project_is_listed_once_it_receives_something(tmp_path):
    imported(current=tmp_path)
    assert (known_projects(), list(tmp_path.iterdir())) == ([], [])
    Transcript(tmp_path).user("Hello")
    imported(current=tmp_path)
    assert [one.path for one in known_projects()] == [tmp_path]


def test_the_home_folder_is_no_project_by_accident(home):
    (home / ".git").mkdir()
    (home / "notes").mkdir()
    assert [project_for_import(folder) for folder in (home, home.parent, home / "notes")] == [
        None,
        None,
        home / "notes",
    ]
    (home / ".docedit").mkdir()
    Transcript(home / "notes").user("Hello")
    assert imported().unsorted == 1


def test_a_memory_in_the_home_folder_takes_only_what_is_left_and_only_when_asked_there(home, project):
    listed(home)
    Transcript(home, "named").user("This is project ledgerly")
    Transcript(home, "vague").user("Hello")
    assert (imported().unsorted, said(project)) == (1, ["This is project ledgerly"])
    assert list(imported(current=home).projects) == [home]


def test_a_session_that_went_astray_can_be_moved_or_taken_out(project, transcript, tmp_path):
    other = listed(tmp_path / "other")
    transcript.user("Private")
    imported()
    service.assign(("first",), other)
    transcript.user("More")
    imported()
    assert (said(project), said(other)) == ([], ["Private", "More"])
    assert service.discard(("fir",)) == ["first"]
    transcript.user("Still more")
    imported()
    for folder in (project, other):
        assert not any(b"Private" in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_an_unsorted_session_outlives_its_transcript_and_goes_to_a_later_project(tmp_path):
    transcript = Transcript(tmp_path / "new")
    transcript.user("Hello")
    assert imported().unsorted == 1
    transcript.path.unlink()
    project = listed(tmp_path / "new")
    assert imported().unsorted == 0
    assert said(project) == ["Hello"]


def test_the_users_choice_holds_for_later_material(project, tmp_path):
    kept, dropped = (Transcript(tmp_path / name, name) for name in ("abc1", "abc2"))
    kept.user("One")
    dropped.user("Private")
    imported()
    with pytest.raises(DoceditError, match="2 sessions start with abc"):
        service.discard(("abc",))
    service.assign(("ABC1",), project)
    service.discard((str(tmp_path / "abc2"),))
    kept.user("Two")
    dropped.user("More")
    assert imported(current=project, here=True).unsorted == count_unsorted() == 0
    assert said(project) == ["One", "Two"]


def test_a_named_transcript_goes_here_if_asked_or_if_it_names_no_folder(project, tmp_path):
    other = listed(tmp_path / "other")
    placed, placeless = Transcript(other, "placed"), Transcript(None, "placeless")
    placed.user("Placed")
    placeless.user("Placeless")
    imported(placed.path.parent, project)
    assert (said(project), said(other)) == (["Placeless"], ["Placed"])
    imported(placed.path, project, here=True)
    assert said(project) == ["Placed", "Placeless"]


def test_nothing_is_recorded_while_memory_is_off(project, transcript, home):
    (project / ".docedit").mkdir()
    (settings := project / ".docedit/config.toml").write_text("memory = false\n")
    transcript.user("Confidential")
    report = imported()
    assert (report.switched_off, report.unsorted) == (1, 0)
    assert list((project / ".docedit").iterdir()) == [settings]
    assert not any(b"Confidential" in path.read_bytes() for path in home.glob("docedit/capture/*"))
    settings.unlink()
    imported()
    assert said(project) == ["Confidential"]


def test_switching_memory_off_keeps_what_was_already_unsorted(home):
    Transcript(home, "early").user("One")
    imported()
    (home / "docedit/config.toml").write_text("memory = false\n")
    Transcript(home, "late").user("Two")
    imported()
    assert [one.id for one in list_unsorted()] == ["early"]


@pytest.mark.parametrize("broken", ["config.toml", "memory/sessions"])
def test_a_fault_in_one_project_holds_up_no_other(project, transcript, tmp_path, broken):
    other = listed(tmp_path / "other")
    (fault := project / ".docedit" / broken).parent.mkdir(parents=True)
    fault.write_text("=")
    transcript.user("Waits")
    Transcript(other, "second").user("Arrives")
    assert len(service.import_usual(None).problems) == 1
    assert said(other) == ["Arrives"]
    fault.unlink()
    imported()
    assert said(project) == ["Waits"]
