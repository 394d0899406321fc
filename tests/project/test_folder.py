from docedit.project.folder import find_project, user_folder


def test_the_nearest_mark_wins(project, write):
    assert find_project(write("a/b/doc.md")) == find_project(project) == project
    write("a/.docedit/config.toml")
    assert find_project(project / "a/b/doc.md") == project / "a"
    write("a/b/.git", "gitdir: elsewhere")
    assert find_project(project / "a/b/doc.md") == project / "a/b"


def test_without_a_mark_the_working_folder_counts_if_it_holds_the_document(tmp_path, project, monkeypatch):
    document = tmp_path / "notes" / "doc.md"
    monkeypatch.chdir(tmp_path)
    assert find_project(document.relative_to(tmp_path)) == tmp_path
    monkeypatch.chdir(project)
    assert find_project(document) == document.parent


def test_a_link_belongs_to_its_targets_project(tmp_path, project, write):
    (tmp_path / "link.md").symlink_to(write("doc.md"))
    assert find_project(tmp_path / "link.md") == project


def test_the_users_folder_marks_no_project(tmp_path, monkeypatch):
    (tmp_path / ".docedit").mkdir()
    monkeypatch.setenv("DOCEDIT_HOME", str(tmp_path / ".docedit"))
    assert find_project(tmp_path / "notes" / "doc.md") == tmp_path / "notes"


def test_the_users_folder(home, monkeypatch):
    assert user_folder() == home / "docedit"
    monkeypatch.delenv("DOCEDIT_HOME")
    assert user_folder().is_relative_to(home)
    assert user_folder() != home / "docedit"
