"""Tells the user's own words from what an agent injects, and finds the line that says why a tool failed."""

import re

from docedit.memory.secrets import redact_known_forms
from docedit.memory.sessions.model import ASSISTANT, PASTED, PLAN_OPENING, USER
from docedit.text.regex import lazy_regex

_TAGS = """
system-reminder command-name command-message command-args command-contents local-command-stdout local-command-stderr
local-command-caveat bash-input bash-stdout bash-stderr [a-z]+-notification ide_opened_file
ide_selection ide_diagnostics session-start-hook user-prompt-submit-hook post-tool-use-hook teammate-message
persisted-output tool_use_error
"""
_OPENING = lazy_regex(rf"<({'|'.join(_TAGS.split())})(?: [^<>\n]{{0,300}})?>")
# Some versions write these without a flag.
_GENERATED = (
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Stop hook feedback:",
    "Operation stopped by hook:",
    "Base directory for this skill:",
)
# A paste that was cut off has no closing tag.
_PASTE = lazy_regex(r'<pasted_content id="[^"\n]*">(.*?)(?:</pasted_content[^>\n]*>|\Z)', re.DOTALL)
_PLAN_FEEDBACK = "\n\nUser feedback on this plan:"
_PLAN_FOOTER = "\n\nIf you need specific details from before exiting plan mode"
_PLACEHOLDER = lazy_regex(r"\[(?:Request interrupted by user|Image: (?:source|original))[^\]\n]{0,500}\]")
# This follows a notification, outside its tag.
_POINTER = lazy_regex(r"(?<=-notification>)\s*(?:Read the output file to retrieve|Full transcript available at).*")
# Opens a list of the agent's questions, with any answers that the user had given by then.
_CLARIFYING = "The user wants to clarify these questions."
_REFUSAL = lazy_regex(
    r"The user doesn['’]t want to |\[Request interrupted by user|(?:Error: )?User (?:rejected|denied)"
    r"|Permission (?:to use|for this \w+ ?\w*) .{0,2000}?denied|Claude requested permissions? to",
    re.DOTALL,
)
_SAID = lazy_regex(r"the user said:|following reason for the rejection:")
_NOISE = lazy_regex(r"\x1b\[[0-9;?]*[ -/]*[@-~]|</?(?:tool_use_error|error|bash-std(?:out|err))>")
_STATUS = lazy_regex(r"(?:Error: )?(?:Exit code|Command failed with exit code) -?\d+\.?$|Traceback \(most recent")
# The most telling first.
_SIGNS = [
    lazy_regex(pattern)
    for pattern in (
        r"^(?:E +|Uncaught |Caused by: )?(?:[\w$]+\.)*[A-Z]\w*(?:Error|Exception)(?: \[\w+\])?(?::|$)",
        r"\berror(?: [A-Z]{1,4}\d{3,5}\b|\[\w+\])|\bTS\d{4,5}\b",
        r"[a-z](?:Error|Exception):|\bpanic(?::|ked at)",
        r"(?i)\b(?:error|fatal):|\d:\d+:? +(?:error\b|[a-z]{1,4}\d{3,4}\b)",
        r"(?i)not found|no such|cannot |denied|refused|timed out|undefined|unexpected",
        r"(?i)\b(?:err|errors?|fail(?:ed|ure)?)\b",
    )
]
_ENDS = 20_000
_LONGEST_READ = 500


def turns_in(message: str, is_plan: bool = False) -> list[tuple[str, str]]:
    """A message in the user's name as (speaker, text), of which only what they typed is theirs. That comes first."""
    if is_plan or PLAN_OPENING.match(message):
        plan, _, typed = message.partition(_PLAN_FEEDBACK)
        others = [(ASSISTANT, plan.partition(_PLAN_FOOTER)[0])]
    else:
        typed, others = _PASTE.sub("\n", message), [(PASTED, paste) for paste in _PASTE.findall(message)]
    return [(speaker, text.strip()) for speaker, text in [(USER, own_words(typed)), *others] if text.strip()]


def own_words(text: str) -> str:
    """Without what Claude Code injects."""
    if text.lstrip().startswith(_CLARIFYING):
        return "\n".join(re.findall(r"(?m)^ +Answer: (.+)", text))
    text = _POINTER.sub("", text)
    pieces, position, unclosed = [], 0, set()
    for opening in _OPENING.finditer(text):
        if opening.start() < position or (tag := opening[1]) in unclosed:
            continue
        if (end := text.find(closing := f"</{tag}>", opening.end())) >= 0:
            pieces.append(text[position : opening.start()])
            position = end + len(closing)
        elif text[opening.start() - 1 : opening.start()] in ("", "\n") or opening.start() == position:
            pieces.append(text[position : opening.start()])
            position = len(text)
        else:
            # Within a line and never closed, it is the user who speaks of the tag.
            unclosed.add(tag)
    words = _PLACEHOLDER.sub("", "".join([*pieces, text[position:]])).strip()
    return "" if words.startswith(_GENERATED) else words


def as_message(queued: str) -> str:
    """Text in the queue is as it was typed. In a message, a slash command is tagged."""
    if command := re.fullmatch(r"(/[\w:-]+)(?:\s(.*))?", queued.strip(), re.DOTALL):
        return f"<command-name>{command[1]}</command-name><command-args>{command[2] or ''}</command-args>"
    return queued


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def refusal(output: str) -> str | None:
    """None unless the tool was kept from running. Otherwise what the user typed to explain it, if anything."""
    if not _REFUSAL.match(output := output.lstrip()):
        return None
    said = _SAID.search(output, 0, _LONGEST_READ)
    return own_words(output[said.end() :].partition("\n\nNote: The user's next message")[0]) if said else ""


def telling_line(output: str) -> str:
    """Never empty. Lines are left long, so that redaction sees all of a secret."""
    if len(output) > 2 * _ENDS:
        head, tail = output[:_ENDS].rpartition("\n")[0], output[-_ENDS:].partition("\n")[2]
        output = f"{head}\n{tail}" if head or tail else output[:_ENDS]
    lines = [line for raw in _NOISE.sub("", output).splitlines() if (line := raw.strip())]
    said = [line for line in lines if not _STATUS.match(line)]
    # Python names the cause last, and compilers first.
    ordered = said[::-1] if "Traceback (most recent" in output else said
    telling = (line for sign in _SIGNS for line in ordered if sign.search(line, 0, _LONGEST_READ))
    # A line picked blindly could be the middle of a key, which the rules only know as a whole.
    return next(telling, None) or redact_known_forms("\n".join(said or lines)).rpartition("\n")[2] or "Failed"
