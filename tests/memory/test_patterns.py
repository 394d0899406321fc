import pytest

from docedit.errors import UsageError
from docedit.memory.items import service as item_service
from docedit.memory.items import vault
from docedit.memory.learn import approval
from docedit.memory.patterns import service as pattern_service
from docedit.memory.patterns.actions import steps_in
from docedit.memory.patterns.service import verdicts_in
from tests.memory.conftest import edited, entry, ran

EXPLAINED = (
    "The auth flow works by redirecting to Square and exchanging the code for tokens.",
    "As I said, our auth flow redirects to Square, then exchanges the code for tokens. Now add a test.",
)
DECIDED = ("Let's use async/await instead of .then()", "Use async/await here, not callbacks", "I prefer async/await")


def waiting(desk):
    desk.tier("small")
    return desk.memory.read(pattern_service.pending)


def found(desk):
    return [(pending.kind, pending.subject, len(pending.sessions)) for pending in waiting(desk)]


def answer(desk, status):
    for pending in waiting(desk):
        desk.memory.write(pattern_service.decide, pending, status)


@pytest.mark.parametrize(
    ("line", "steps"),
    [
        ("cd app && CI=1 npm  run lint 2>&1 | tail -5", ["npm run lint"]),
        ("ls -la; /bin/cat x; git status; git -C a diff; python -c 'print(1)'; node --version", []),
        ("gh pr view 12; docker compose logs web; gh pr create", ["gh pr create"]),
        ('pytest -k "a && b" > out.txt || echo failed', ['pytest -k "a && b"']),
        (
            "git add . && git commit -m \"$(cat <<'EOF'\nmake it\nEOF\n)\" && git push origin x",
            ["git commit", "git push"],
        ),
        ("cat > a.sh <<EOF\nmake deploy\nEOF\n(cd web && make test)", ["make test"]),
        ("curl -H 'Authorization: [hidden]' localhost", []),
    ],
)
def test_only_commands_that_do_something_count(line, steps):
    assert list(steps_in(line)) == steps


def test_a_command_counts_once_a_session_and_cites_them(desk):
    desk.session("a", *[ran("make lint"), ran("git status")] * 5)
    desk.session("b", ran("make lint"), ran("git status"), conversation="long")
    desk.session("c", ran("make lint"), ran("git status"), conversation="long")
    assert found(desk) == []
    desk.session("d", ran("make lint"), ran("git status"))
    [pending] = waiting(desk)
    assert (pending.subject, pending.sessions) == ("`make lint`", ["s4", "long", "s1"])
    for _ in range(8):
        desk.session()
    assert found(desk) == []


def test_a_command_counts_whatever_its_arguments(desk):
    for name in "abc":
        desk.session("go", ran(f"python {name}.py"), ran(f"npm run {name}"), ran(f"pytest tests/{name}.py -x"))
    assert found(desk) == [("command", "`pytest …`", 3)]
    answer(desk, "dismissed")
    for _ in range(3):
        desk.session("go", ran("pytest -q"))
    assert found(desk) == []


@pytest.mark.parametrize(
    ("said", "count"),
    [
        (["Use British spelling", "Use British spelling throughout", "Please convert to British spelling"], 1),
        (["make it shorter", "Shorten this", "tighten the intro"], 1),
        (["Fix the typos", "fix typos", "Correct any typos"], 1),
        (["add a table", "remove the table", "sort the table"], 0),
        (["add an intro", "add a glossary", "add a diagram"], 0),
    ],
)
def test_an_instruction_is_known_in_other_words(desk, said, count):
    for words in said:
        desk.session(words, file="a.md")
    assert [kind for kind, _, _ in found(desk)] == ["instruction"] * count


def test_a_concept_is_kept_without_its_lead_in(desk):
    for words in EXPLAINED:
        desk.session(words)
    assert found(desk)[0][1] == "Our auth flow redirects to Square, then exchanges the code for tokens."


def test_a_sequence_is_reported_whole_and_once(desk):
    steps = [ran("npm test"), edited("a.ts"), ran("ls"), ran("npm run lint"), ran("git commit -m x")]
    for _ in range(3):
        desk.session("go", *steps * 2)
    assert [one for one in found(desk) if one[0] == "sequence"] == [
        ("sequence", "`npm test` → `npm run lint` → `git commit`", 3)
    ]
    answer(desk, "active")
    assert (len(desk.memory.read(vault.all_items)), desk.memory.read(item_service.conflicts)) == (3, [])


@pytest.mark.parametrize(
    ("said", "kinds"),
    [
        (EXPLAINED, ["explanation"]),
        (EXPLAINED[:1], []),
        (["支付网关先验证签名，然后才会写入订单数据库。"] * 2, ["explanation"]),
        (["Please update the billing export documentation with current pricing tables."] * 2, []),
        (["Does the auth flow redirect to Square before exchanging tokens?"] * 3, []),
        (["```\nThe auth flow redirects to Square before exchanging tokens\n```"] * 3, []),
        (DECIDED, ["decision"]),
        (DECIDED[:2], []),
        (["Use Postgres for storage", "Use SQLite for storage", "Use Redis for storage"], []),
        (["Use tabs instead of spaces", "Use spaces instead of tabs", "Use tabs instead of spaces"], []),
        (["Use mocks", "Don't use mocks", "Never use mocks", "Always use mocks"], []),
        (["Don’t use mocks", "Never use mocks here", "Avoid mocks"], ["decision"]),
        (["oh never mind the flaky test", "This never works.", "ugh, that never works"] * 3, []),
        (["I don't know why this is failing, it worked fine yesterday on my machine."] * 3, []),
        (["We never force-push", "Never force-push!", "Stop using force-push"], ["decision"]),
        (["Thanks!", "yes", "continue"] * 3, []),
        (["Fix the null reference error in the cart", "fix another null reference error"], ["fix"]),
    ],
)
def test_what_the_user_says_again(desk, said, kinds):
    for words in said:
        desk.session(words, reply="I have finished the requested change and verified every affected test passes.")
    assert [kind for kind, _, _ in found(desk)] == kinds


def test_a_failure_is_a_fix_only_if_something_was_done_about_it(desk):
    for name in "ab":
        desk.session("go", edited("x.py"), ran(f"pytest {name}", f"TypeError: {name} is None"))
    assert found(desk) == []
    desk.session("go", ran("pytest c", "TypeError: c is None"), edited("x.py"))
    desk.session("go", ran("pytest d", "TypeError: d is not callable"), ran("pytest d"))
    assert found(desk) == [("fix", "TypeError", 2)]
    answer(desk, "active")
    assert "## To Do\n\n- Add a check, test or lint rule that prevents TypeError." in desk.tier("small")


def test_an_instruction_that_keeps_coming_back_becomes_a_rule_for_every_edit(desk):
    for words in ("use British spelling", "Use American spelling", "British spelling please", "use british spelling"):
        desk.session(words, file="a.md")
    assert found(desk) == [("instruction", "use british spelling", 3)]
    answer(desk, "active")
    assert ["british spelling" in text for text in desk.recall("add a table")] == [True]


def test_edits_that_stay_undone_are_counted_by_kind(desk):
    desk.undo(desk.session("shorten this", file="a.md"))
    redone = desk.session("trim it", file="a.md")
    desk.undo(redone)
    desk.undo(redone, "redone")
    desk.undo(desk.session("tighten up", file="a.md"), "rejected", "another marker")
    assert found(desk) == []
    desk.undo(desk.session("make the intro more concise", file="b.md"))
    assert found(desk) == [("undone", "edits that shorten", 2)]


def test_one_dismissed_for_good_never_returns_however_it_is_worded(desk):
    for words in DECIDED:
        desk.session(words)
    answer(desk, "dismissed")
    for _ in range(10):
        desk.session("We should use async/await everywhere", file="a.md")
    (desk.folder / "index.db").unlink()
    assert found(desk) == []
    assert "(3x): dismissed for good" in desk.tier("medium").partition("### Dismissed Patterns")[2]
    assert "(3x)" not in "".join(desk.recall("remember the plan"))


def test_one_dismissed_for_now_returns_with_a_new_session(desk):
    for words in EXPLAINED:
        desk.session(words)
    answer(desk, "deferred")
    desk.session("Something else")
    assert found(desk) == []
    desk.session(EXPLAINED[0])
    assert found(desk) == [("explanation", EXPLAINED[0], 3)]
    assert "Dismissed" not in desk.tier("medium")


def test_a_forgotten_pattern_is_neither_shown_nor_offered_again(desk):
    for _ in range(3):
        desk.session("go", ran("make lint"))
    answer(desk, "active")
    assert "`make lint` (3x): kept as memory 1" in desk.tier("medium")
    desk.forget()
    desk.session("go", ran("make lint"))
    assert "make lint" not in desk.tier("medium")


@pytest.mark.parametrize(
    ("typed", "verdicts"),
    [
        ("Y", dict.fromkeys((1, 2, 3), "active")),
        ("no", dict.fromkeys((1, 2, 3), "deferred")),
        (" skip ", {}),
        ("１，3", {1: "active", 3: "active"}),
        ("1, D2", {1: "active", 2: "dismissed"}),
    ],
)
def test_answers(typed, verdicts):
    assert verdicts_in(typed, 3) == verdicts


@pytest.mark.parametrize("typed", ["", "4", "d0", "1 d1", "maybe", "1-3", "d"])
def test_an_unclear_answer_settles_nothing(typed):
    with pytest.raises(UsageError):
        verdicts_in(typed, 3)


@pytest.mark.parametrize("verdict", ["approve", "reject"])
def test_a_preference_that_was_put_to_me_does_not_return_as_a_pattern(desk, verdict):
    said = "We always use British spelling"
    desk.say(said, entry("Spell the British way", said))
    desk.memory.write(getattr(approval, verdict), 1)
    for number in range(2, 6):
        desk.say(said, number=number)
    assert found(desk) == []


@pytest.mark.parametrize("run", ["one command", None])
def test_a_job_that_was_undone_is_one_signal(desk, run):
    for number in range(1, 7):
        desk.say("shorten this", number=number, file=f"{number}.md", run=run)
    desk.memory.edits.record_event(range(1, 7), "undone", "the whole edit")
    assert found(desk) == []


def test_a_dismissal_can_be_taken_back(desk):
    for words in DECIDED:
        desk.session(words)
    answer(desk, "dismissed")
    desk.memory.write(pattern_service.restore, desk.memory.read(pattern_service.settled)[0].id)
    assert [kind for kind, _, _ in found(desk)] == ["decision"]
