"""The page's server, without a browser: what it lets in, what it reaches, and how it starts and stops."""

import json
import os
import re
import shutil
import socket
import sys
import time
from itertools import count
from pathlib import Path

import httpx
import pytest

from docedit.web.app import build_app
from docedit.web.launch import Launch
from tests.models.loopback import Silence
from tests.page.editor import Editor
from tests.steps.world import PATIENCE, World, changes, replace

FORMAT_1 = Path(__file__).with_name("format-1")
SECRET = "not for the page"


class Client(httpx.Client):
    def __init__(self, world, arguments="spec.md"):
        self.editor = Editor(world, arguments)
        super().__init__(base_url=self.editor.address, timeout=PATIENCE)
        world.callback(self.editor.stop)
        world.callback(self.close)
        self._sent = count(1)

    def call(self, route, **body):
        return self.post(f"api/{route}", content=json.dumps(body)).json()

    def open(self, file="spec.md"):
        return self.call("open", file=file, owner="tab")

    def type(self, opened, *edits):
        sent = next(self._sent)
        where = {"file": opened["file"], "owner": "tab", "revision": opened["revision"]}
        return self.call("sync", **where, edits=edits, sent=sent, heard=sent - 1)

    def finished_call(self):
        while (call := self.call("pulse", file=None)["calls"]["spec.md"])["running"]:
            time.sleep(0.02)
        return call


@pytest.fixture
def world(tmp_path, home):
    (tmp_path / "outside.md").write_text(SECRET)
    (tmp_path / "outside.png").write_text(SECRET)
    with World(tmp_path / "project") as world:
        world.write("spec.md", "It opens. /@puffin: give the hour @/\n")
        yield world


def state_folder():
    (folder,) = Path(os.environ["DOCEDIT_HOME"], "editor").iterdir()
    return folder


def test_only_its_own_page_gets_in(world):
    client = Client(world)
    root = client.base_url.copy_with(path="/")
    assert root.host == "127.0.0.1"
    assert client.get("").status_code == 200
    assert client.post("api/files", json={}, headers={"origin": str(root).rstrip("/")}).json() == ["spec.md"]
    refused = [
        *(client.get(root.join(path)) for path in ("/", "/index.js", f"/{'0' * 40}/", "/é/")),
        client.post(root.join("/api/files"), json={}),
        *(client.get("", headers={"host": host}) for host in (f"site.example:{root.port}", "127.0.0.1:1")),
        *(client.post("api/files", json={}, headers={"origin": one}) for one in ("null", "http://127.0.0.1:1")),
    ]
    assert {response.status_code for response in refused} == {403}
    assert Client(world).base_url.path != client.base_url.path


def test_every_route_is_behind_the_token_and_origin_guard(world):
    client = Client(world)
    token = client.base_url.path.strip("/")
    (mount,) = build_app(Launch(world.folder, {}, in_code=False), 80, token).app.routes
    assert {"/", "/api/sync", "/api/events", "/api/memory/facts"} < {route.path for route in mount.routes}
    root, other_origin = client.base_url.copy_with(path="/"), client.base_url.copy_with(host="localhost", path="")
    for route in mount.routes:
        method, path = max(route.methods - {"HEAD"}), route.path.format(name="index.js")
        # A body that is no JSON shows that the route is there, without running it.
        with client.stream(method, f"{root}{token}{path}", content="{") as admitted:
            assert admitted.status_code in (200, 400, 404), path
        refused = [
            client.request(method, root.join(path), content="{"),
            client.request(method, f"{root}{'0' * len(token)}{path}", content="{"),
            client.request(method, f"{root}{token}{path}", content="{", headers={"origin": str(other_origin)}),
            client.request(method, f"{root}{token}{path}", content="{", headers={"host": "site.example"}),
        ]
        assert [response.status_code for response in refused] == [403] * 4, path


def test_a_change_on_disk_is_pushed_and_an_open_stream_lets_it_stop(world):
    client = Client(world)
    before = client.call("pulse", file="spec.md")["file"]
    with client.stream("GET", "api/events") as stream:
        events = (line for line in stream.iter_lines() if line.startswith("data:"))
        next(events)
        world.write("spec.md", "Changed")
        next(events)
        assert client.call("pulse", file="spec.md")["file"] != before
        client.editor.stop()
    assert world.result.stderr.splitlines()[-1] == "Stopped."


def test_names_for_new_files_and_a_missing_context_file(world):
    client = Client(world)
    assert client.call("create", file="release 1.2 notes") == "release 1.2 notes.md"
    assert client.call("create", file="v1.2") == "v1.2.md"
    assert client.call("create", file="setup Vue.js") == "setup Vue.js.md"
    assert client.call("create", file="run.sh") == "run.sh.md"
    assert "as in sub/plan.md" in client.call("create", file="sub/")["error"]
    client.call("choose/context", file="v1.2.md", send=True)
    (world.folder / "v1.2.md").unlink()
    assert client.call("process", file="spec.md")["error"].startswith("A context file cannot be sent: v1.2.md")


def test_docedits_own_edit_is_no_loss_and_damaged_versions_do_not_stop_a_save(world):
    world.script(changes(replace("opens early", "opens at nine")))
    client = Client(world)
    client.type(client.open(), [8, 8, " early"])
    client.call("process", file="spec.md")
    assert client.finished_call()["headline"] == "1 change written"
    assert client.type(client.open())["lost"] == {}
    (state_folder() / "versions.db").write_text("damaged" * 100)
    assert "no version of it is kept" in client.type(client.open(), [0, 0, "So. "])["warning"]
    assert world.read() == "So. It opens at nine.\n"


def test_the_policy_is_strict_and_no_cookie_is_set(world):
    world.write("plan.svg", "<svg/>")
    client = Client(world)
    page, again = client.get(""), client.get("")
    policy = page.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert not re.search(r"unsafe|\*|http", policy)
    assert re.search("'nonce-(.+?)'", policy)[1] in page.text
    assert policy != again.headers["content-security-policy"]
    assert "sandbox" in client.get("api/image?file=plan.svg").headers["content-security-policy"]
    assert not client.cookies


def test_no_route_reaches_past_the_projects_documents(world):
    outside = world.folder.parent
    private = [".git/notes.md", ".docedit/notes.md", "sub/.GIT/notes.md", ".git/plan.png", ".env"]
    for name in private:
        world.write(name, SECRET)
    links = {"link.md": outside / "outside.md", "link.png": outside / "outside.png", "up": outside, "git": ".git"}
    for name, target in (links | {"env.md": ".env"}).items():
        (world.folder / name).symlink_to(target)
    names = [*private, "../outside.md", "../outside.png", str(outside / "outside.md"), "link.md", "link.png"]
    names += ["up/outside.md", "up/../outside.md", "git/notes.md", "env.md", "a\0.md", "x" * 5000 + ".md", ""]
    client = Client(world)
    revision = client.open()["revision"]
    for name in names:
        assert "error" in client.open(name), name
        assert "error" in client.call("choose/context", file=name, send=True), name
        assert "error" in client.call("clean", file=name), name
        assert client.type({"file": name, "revision": revision}, [0, 0, "x"])["state"] == "refused", name
        for image in ({"file": name}, {"file": "spec.md", "address": name}):
            assert client.get("api/image", params=image).status_code in (403, 404), name
        assert "error" in client.call("move", source=name, to="moved/", open_file=None), name
    for name in ("../new.md", "up/new.md", "git/new.md", ".docedit/config.toml", "\ud800.md"):
        assert "error" in client.call("create", file=name), name
    assert client.get("..%2Fapp.py").status_code == 404
    assert sorted(path.name for path in outside.iterdir()) == ["outside.md", "outside.png", "project"]
    assert {world.read(name) for name in (*private, "../outside.md")} == {SECRET}


def test_moves_and_findings_stay_among_the_projects_pages_and_images(world):
    for name in ("run.sh", "plan.png", "notes.txt"):
        world.write(name, "Text")
    (world.folder.parent / "outside.md").write_text(f"[{SECRET}](none.md)")
    (world.folder / "link.md").symlink_to("../outside.md")
    client = Client(world)
    assert "not Markdown" in client.call("move", source="run.sh", to="run.md", open_file=None)["error"]
    assert "no name for an image" in client.call("move", source="plan.png", to="plan.sh", open_file=None)["error"]
    assert client.call("move", source="notes.txt", to="notes.sh", open_file="notes.txt")["file"] == "notes.sh.md"
    assert {row["file"] for row in client.call("lint")["rows"]} == {"spec.md"}
    assert "outside the project" in client.call("audit", pages="", source="..", since="")["error"]


def test_the_users_own_folder_is_out_of_reach_inside_a_project(world):
    world.env["DOCEDIT_HOME"] = str(world.folder / "settings")
    world.write("settings/style.md", SECRET)
    assert "docedit's own" in Client(world).open("settings/style.md")["error"]


def test_a_context_file_that_becomes_a_link_is_not_sent(world):
    world.script("Fine.")
    world.write("rules.md", "Rules")
    client = Client(world)
    assert client.call("choose/context", file="rules.md", send=True)["context"] == ["rules.md"]
    (world.folder / "rules.md").unlink()
    (world.folder / "rules.md").symlink_to("../outside.md")
    assert "outside the project" in client.call("process", file="spec.md")["error"]
    assert not world.requests
    assert client.call("choose/context", file="rules.md", send=False)["context"] == []


def test_the_page_runs_only_a_command_that_the_user_named(world):
    world.write("model.py", "print('At nine.')")
    client = Client(world, f"spec.md --model 'command:{sys.executable} model.py --key=hush'")
    label = client.call("choices")["model"]
    assert label == f"command:{Path(sys.executable).name}"
    for model in ("command:touch ran", " command :touch ran", f"{label} -c pass", "local:../model.gguf"):
        assert "cannot name a command" in client.call("choose/model", model=model)["error"]
    assert client.call("choose/model", model=label)["model"] == label
    client.call("process", file="spec.md")
    assert client.finished_call()["headline"].startswith("answered")
    assert "hush" not in (state_folder() / "choices.json").read_text()
    assert Client(world).call("choices")["model"] == "local"


def test_a_flag_outranks_the_remembered_model_until_another_is_chosen(world):
    assert Client(world).call("choose/model", model="ollama:one")["model"] == "ollama:one"
    client = Client(world, "spec.md --model ollama:two")
    assert client.call("choices")["model"] == "ollama:two"
    assert client.call("choose/model", model="ollama:one")["model"] == "ollama:one"
    assert "ANTHROPIC_API_KEY" in client.call("choose/model", model="anthropic:any")["error"]


def test_bad_requests_are_refused_and_change_nothing(world):
    client = Client(world)
    opened = client.open()
    assert client.post("api/open", content="{").json() == {"error": "The request is not JSON."}
    assert "owner" in client.call("open", file="spec.md")["error"]
    assert "do not fit" in client.type(opened, [0, 999, "x"])["error"]
    assert "20 MB" in client.type(opened, [0, 0, "x" * 21_000_000])["message"]
    assert client.type(opened | {"revision": "forgotten"}, [0, 0, "x"]) is None
    assert "no entry" in client.call("undo", file="spec.md", entry=10**30)["error"]
    assert world.read() == opened["text"]


def test_ctrl_c_stops_it_during_a_call_and_with_a_connection_open(world):
    world.script(Silence())
    client = Client(world)
    client.call("process", file="spec.md")
    while not world.requests:
        time.sleep(0.02)
    assert "still at work" in client.call("process", file="spec.md")["error"]
    with socket.create_connection(("127.0.0.1", client.base_url.port)):
        client.editor.stop()
    assert (world.result.returncode, world.result.stderr.splitlines()[-1]) == (0, "Stopped.")


def test_cancel_closes_the_connection_and_is_logged_at_once(world):
    world.script(Silence())
    client = Client(world)
    client.call("process", file="spec.md")
    while not world.requests:
        time.sleep(0.02)
    assert client.call("cancel", file="spec.md") == "Cancelled."
    assert world.server.hung_up.wait(PATIENCE)
    assert [entry["state"] for entry in client.call("history", file="spec.md", count=9)["entries"]] == ["cancelled"]


def test_a_cancel_that_comes_too_late_says_that_the_edit_was_written(world):
    world.script(changes(replace("opens", "opens at nine")))
    client = Client(world)
    client.call("process", file="spec.md")
    client.finished_call()
    assert client.call("cancel", file="spec.md") == "Too late to cancel: 1 change written."


def test_a_busy_port_is_named(world):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert world.run(f"docedit edit spec.md --no-browser --port {port}").returncode == 1
    assert f"Cannot use port {port}: Address already in use" in world.output
    assert Client(world, f"spec.md --port {port}").base_url.port == port


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("latin.md", 1, "is not UTF-8"),
        ("no/folder.md", 1, "does not exist"),
        ("spec.md --model gpt-5", 2, "Did you mean"),
        ("spec.md --context none.md", 1, "none.md does not exist"),
    ],
)
def test_a_bad_launch_says_why(world, arguments, status, words):
    world.write("latin.md", b"caf\xe9")
    assert world.run(f"docedit edit --no-browser {arguments}").returncode == status
    assert words in world.output


def test_the_browser_is_given_an_address_that_leads_to_the_page_once(world):
    world.write("browser.py", "import sys, os; open('tmp', 'w').write(sys.argv[1]); os.rename('tmp', 'opened')")
    world.env["BROWSER"] = f"{sys.executable} browser.py %s"
    address = world.start("docedit edit spec.md").stdout.readline().decode().strip()
    deadline = time.monotonic() + PATIENCE
    while not (world.folder / "opened").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    first, second = (httpx.get(world.read("opened"), follow_redirects=True) for _ in range(2))
    assert (first.status_code, first.url, second.status_code) == (200, address, 403)


def test_format_1_still_opens_and_a_newer_one_is_refused(world):
    (world.folder / "spec.md").chmod(0o444)
    client = Client(world)
    assert client.type(client.open(), [0, 0, "x"])["drafted"]
    (draft,) = state_folder().glob("draft-*")
    assert draft.stat().st_mode & 0o077 == 0
    shutil.copy(FORMAT_1 / "draft.json", draft)
    shutil.copy(FORMAT_1 / "choices.json", state_folder())
    choices, opened = client.call("choices"), client.open()
    assert [choices[key] for key in ("model", "think", "context")] == ["ollama:qwen3:8b", "low", ["rules.md"]]
    assert choices["layout"] == {"theme": "dark", "preview": True, "panel": False, "folder": True}
    assert (opened["text"], opened["edits"]) == ("It opens.\n", [[8, 8, " early"]])
    for stored, words in (('{"version": 2}', "Upgrade docedit"), ("[", "is damaged")):
        (state_folder() / "choices.json").write_text(stored)
        assert world.run("docedit edit --no-browser").returncode == 1
        assert words in world.output
