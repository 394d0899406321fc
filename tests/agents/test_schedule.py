import plistlib
import re

import pytest

from tests.agents.conftest import with_stand_ins, write_transcript

CRON = "docedit memory schedule --scheduler cron --yes"
LAUNCHD = "docedit memory schedule --scheduler launchd --yes"
THEIRS = b"MAILTO=me\r\n# caf\xe9\n\n0 3 * * * backup # docedit\n"


@pytest.fixture(autouse=True)
def stand_ins(world, home):
    with_stand_ins(world, home)


def test_an_older_line_is_replaced_where_it_stands(world, home):
    (home / "crontab").write_bytes(b"*/9 * * * * /old/python # docedit memory schedule\n" + THEIRS)
    world.run(CRON)
    first, rest = (home / "crontab").read_bytes().split(b"\n", 1)
    assert first.startswith(b"*/5 * * * * ")
    assert rest == THEIRS
    world.run(f"{CRON} --remove")
    assert (home / "crontab").read_bytes() == THEIRS


def test_a_last_line_without_its_ending_stays_a_line(world, home):
    (home / "crontab").write_bytes(b"0 3 * * * backup")
    world.run(CRON)
    assert (home / "crontab").read_bytes().startswith(b"0 3 * * * backup\n*/5 ")


@pytest.mark.parametrize("failing", ["crontab-l-fails", "crontab--fails"])
def test_a_failing_crontab_leaves_the_table(world, home, failing):
    (home / "crontab").write_bytes(THEIRS)
    (home / failing).touch()
    assert world.run(CRON).returncode == 1
    assert "Permission denied" in world.output
    assert (home / "crontab").read_bytes() == THEIRS


def test_without_cron_the_command_is_given_for_another_scheduler(world, home):
    (home / "bin/crontab").unlink()
    assert world.run(CRON).returncode == 1
    assert "-m docedit memory import --quiet" in world.output


def test_the_line_runs_as_cron_reads_it(world, home):
    own, transcripts = home / "it's 100% $mine", home / 'a "b" %c'
    world.env |= {"DOCEDIT_HOME": str(own), "CLAUDE_CONFIG_DIR": str(transcripts)}
    world.run("docedit memory init")
    world.run(CRON)
    write_transcript(transcripts, world.folder, "The kiosk runs on a Raspberry Pi")
    command = re.split(r"(?<!\\)%", (home / "crontab").read_text().split(" ", 5)[5])[0].replace(r"\%", "%")
    world.write("cron.sh", command)
    world.write("docedit/__main__.py", "print('impostor')")
    world.env = {"HOME": str(home), "PYTHONPATH": "."}
    assert (world.run("/bin/sh cron.sh").returncode, world.output) == (0, "")
    assert "Raspberry Pi" in world.read(".docedit/memory/large.md")


def test_launchd_loads_reloads_and_unloads(world, home):
    job = home / "Library/LaunchAgents/docedit.capture.plist"
    world.run(LAUNCHD)
    assert "Already set up" in world.run(LAUNCHD).stdout
    world.env["CLAUDE_CONFIG_DIR"] = str(home / "<a & b>")
    world.run(LAUNCHD)
    loaded = plistlib.loads((home / "loaded").read_bytes())
    assert loaded["StartInterval"] == 300
    assert loaded["ProgramArguments"][-3:] == ["memory", "import", "--quiet"]
    assert loaded["EnvironmentVariables"]["CLAUDE_CONFIG_DIR"] == str(home / "<a & b>")
    world.run(f"{LAUNCHD} --remove")
    assert not job.exists()
    assert not (home / "loaded").exists()


def test_a_job_that_launchd_refused_is_tried_again(world, home):
    (home / "launchctl-fails").touch()
    assert world.run(LAUNCHD).returncode == 1
    (home / "launchctl-fails").unlink()
    assert world.run(LAUNCHD).returncode == 0
    assert (home / "loaded").exists()
