"""Steps for repositories. They run real git and real pre-commit."""

from pathlib import Path

import pytest
import yaml
from pytest_bdd import given, scenarios, then, when

from tests.steps.world import changes, replace, step

scenarios("git.feature", "pre_commit.feature", "conventions.feature", "lint.feature")
scenarios("source.feature", "audit.feature")

HOOKS = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"


@pytest.fixture
def git(world):
    def git(*commands):
        for command in commands:
            assert world.run(f"git {command}").returncode == 0, world.output

    return git


@given("a git repository")
def repository(git, home):
    settings = '[user]\nname = A\nemail = a@example.com\n[protocol "file"]\nallow = always\n'
    (home / ".gitconfig").write_text(settings)
    git("init -b main")


@given(step("{name} says {text}"))
@when(step("{name} says {text}"))
def says(world, name, text):
    world.write(name, text.replace("\\n", "\n") + "\n")


@given("I have committed everything")
def commit(git):
    git("add --all", "commit --no-verify -m Work")


@given("I committed everything long ago, and have committed since")
def commit_long_ago(git, world):
    git("add --all")
    assert world.run("env GIT_COMMITTER_DATE=2020-01-01T12:00:00Z git commit --no-verify -m Work").returncode == 0
    git("commit --no-verify --allow-empty -m More")


@given(step("my own git ignore file holds {pattern}"))
def ignore_file(git, home, pattern):
    (home / "ignore").write_text(pattern)
    git("config --global core.excludesFile ~/ignore")


@given(step("a submodule {name} on a branch of its own, whose {page} says {text}"))
def submodule(world, git, home, name, page, text):
    world.write(home / "source" / page, text + "\n")
    git(*(f"-C {home}/source {command}" for command in ("init -b trunk", "add .", "commit -m First")))
    git(f"submodule add {home}/source {name}")


@given(step("pre-commit has docedit's hooks, with {option} for docedit-check"))
def pre_commit(world, option):
    # The hooks as they are published, but run from this environment, since installing them needs the network.
    hooks = {hook["id"]: hook | {"language": "system"} for hook in yaml.safe_load(HOOKS.read_text())}
    hooks["docedit-check"]["args"] = [option]
    world.write(".pre-commit-config.yaml", yaml.dump({"repos": [{"repo": "local", "hooks": list(hooks.values())}]}))
    assert world.run("pre-commit install").returncode == 0, world.output


@given(step("the model finds that {find} should be {content}, quoting {quote}"))
def finds(world, find, content, quote):
    evidence = [{"file": "src/client.py", "quote": quote}]
    world.script(changes(replace(find, content, file="docs/limits.md", reason="The code differs.", evidence=evidence)))


@given("the model finds nothing")
def finds_nothing(world):
    world.script(changes())


@given(step("{name} is a long page"))
def long_page(world, name):
    world.write(name, "".join(f"## Part {number}\n\n{'Some more words. ' * 50}\n\n" for number in range(40)))


@then(step("the project has no folder {name}"))
def no_folder(world, name):
    assert not (world.folder / name).exists()


@when(step("I pipe the diff of my change, and of a long lock file, through `(?P<command>.*)`"))
def pipe_diff(world, git, command):
    world.write("uv.lock", "timeout pinned-version\n" * 500)
    git("add uv.lock", "diff HEAD")
    world.run(command, world.result.stdout.encode())


@given(step("{name} is a link to {target}"))
def link(world, name, target):
    (world.folder / name).symlink_to(target)
