from pathlib import Path

import pytest

from docedit.errors import UsageError
from docedit.project.folder import user_folder
from docedit.project.settings import Settings, load_settings

CONFIG = ".docedit/config.toml"


def test_defaults(project):
    settings = load_settings(project, {"model": None, "context": ()})
    keys = list(Settings.model_fields)[:-1]
    assert [getattr(settings, key) for key in keys] == [
        "local",
        None,
        300,
        None,
        {},
        32_000,
        4,
        "document",
        False,
        False,
        True,
        None,
        {},
        True,
        2000,
        0.75,
        True,
        None,
        False,
        (),
        None,
        {},
        (),
    ]
    assert list(settings.origins.items()) == [(key, "default") for key in keys]


def test_each_origin_beats_those_before_it(project, write, monkeypatch):
    write(user_folder() / "config.toml", 'model = "user"\njobs = 2\nbudget = 9\ntimeout = 1.5')
    write(CONFIG, "\ufeffversion = 1\r\njobs = 3\r\nbudget = 10")
    assert load_settings(project, {}).model == "user"
    monkeypatch.setenv("DOCEDIT_MODEL", "env")
    settings = load_settings(project, {"budget": 11, "jobs": None})
    assert [(getattr(settings, key), settings.origins[key]) for key in ("timeout", "jobs", "model", "budget")] == [
        (1.5, "user file"),
        (3, "project file"),
        ("env", "environment"),
        (11, "flag"),
    ]
    assert load_settings(project, {"model": "flag"}).model == "flag"


def test_context_adds_up(project, write):
    write(user_folder() / "config.toml", 'context = ["mine.md"]')
    write(CONFIG, 'context = ["style.md", "./style.md"]')
    style = write("style.md")
    settings = load_settings(project, {"context": ("../x.md",)})
    assert settings.context == (user_folder() / "mine.md", style, Path("../x.md"))
    assert settings.origins["context"] == "user file, project file, flag"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("budjet = 1", "Did you mean budget"),
        ("max-output-tokens = 1", "Did you mean max_output_tokens"),
        ("zzz = 1", "The settings are model, think"),
        ('think = "hihg"', "Did you mean high"),
        ("think = false", "one of off, low"),
        ("jobs = 0", "above 0"),
        ("jobs = true", "whole number"),
        ('timeout = "5"', "number of seconds"),
        ("timeout = nan", "number of seconds"),
        ('context = "style.md"', "list of files"),
        ("jobs = ", "not TOML.*line 1"),
        pytest.param("jobs = " + "[" * 3000, "not TOML", id="deep nesting"),
        ("version = 2\nnew = 1", "Upgrade docedit"),
        ('version = "1"', "Write version = 1"),
        ('model = "command:secret"', "may not set model"),
        ('api_key = "secret"', "may not set api_key"),
        ('OPENAI_BASE_URL = "secret"', "may not set OPENAI_BASE_URL"),
        ('[command]\nrun = "secret"', "may not set command"),
        ('context = ["../outside.md"]', "outside the project"),
        ('context = [".env"]', "hidden"),
        ('guides = ["../outside.md"]', "outside the project"),
        ('formatter = "secret"', "may not set formatter"),
        ("vale = true", "may not set vale"),
        ('[terms]\n"" = "sign in"', "terms must be a table"),
        ('context = ["gone.md"]', "not a file"),
    ],
)
def test_refusals_name_the_file_and_echo_no_secret(project, write, text, message):
    write("../outside.md")
    write(".env")
    file = write(CONFIG, text + "\n")
    with pytest.raises(UsageError, match=message) as refusal:
        load_settings(project, {})
    assert str(file) in str(refusal.value)
    assert "secret" not in str(refusal.value)


def test_a_wrong_flag_is_refused(project):
    with pytest.raises(UsageError, match="command line: jobs must be"):
        load_settings(project, {"jobs": -1})


def test_the_users_file_is_not_read_as_a_projects(project, write, monkeypatch):
    monkeypatch.setenv("DOCEDIT_HOME", str(write(CONFIG, 'model = "mine"').parent))
    assert load_settings(project, {}).origins["model"] == "user file"
