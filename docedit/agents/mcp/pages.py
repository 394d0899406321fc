"""The tools with which an agent finds its way in a site, checks it, and edits and moves its pages.

None takes an instruction, which memory would record as the user's.
"""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, WithJsonSchema

from docedit.agents.mcp import reach
from docedit.agents.mcp.paging import Data, abridged, as_json, page_of, page_of_lines
from docedit.agents.wording import message
from docedit.engine.workspace import Workspace
from docedit.engine.workspace.links import Place
from docedit.engine.workspace.lint import UNREAD_KINDS, link_json, sentence
from docedit.errors import DoceditError
from docedit.harness.schema import agents_reply_schema
from docedit.job import Job
from docedit.project.folder import find_project, real_path
from docedit.proposals.outcome import Outcome
from docedit.storage.files import MOST_BYTES

# In any spelling. The reader of replies passes over such keys, so one that is put there would have no effect.
_ARGUMENTS = ("dryrun", "partial", "suggest", "strict")
# In characters, on each side of the words that were sought.
_CONTEXT = 80


class PageTools:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # The files of each move made here, with its id. It may have changed files that no other edit of an agent can.
        self._moves: set[tuple[Path, int | None]] = set()
        # Each file's instructions by number, as the agent last saw them.
        self._listed: dict[Path, dict[int, str]] = {}

    def list_markers(self, path: str = ".", offset: NonNegativeInt = 0) -> Data:
        markers, faults = [], []
        for file in reach.documents(path):
            try:
                found = self._workspace.inspect(file, Job())
            except DoceditError as error:
                faults.append(str(error))
                continue
            faults += [f"{file}: {diagnostic.message}" for diagnostic in found.diagnostics]
            self._listed[file.absolute()] = found.instructions
            markers += [{"file": file.as_posix(), **marker.model_dump()} for marker in found.markers]
        return page_of("markers", markers, offset) | abridged({"faults": faults})

    def lint(self, path: str = ".", since: str | None = None, offset: NonNegativeInt = 0) -> Data:
        found = self._workspace.lint.find([reach.place(path)], Job(since=since)).found
        lines = [
            f"{reach.relative(finding.file)}:{finding.line}: {finding.severity}: {sentence(finding)} [{finding.code}]"
            for finding in sorted(found, key=lambda finding: finding.severity != "error")
            if Path(finding.file).is_relative_to(Path.cwd())
        ]
        return page_of_lines("findings", lines, offset)

    def check_links(self, path: str = ".", offset: NonNegativeInt = 0) -> Data:
        found = self._workspace.lint.broken_links([reach.place(path)]).found
        own = [finding for finding in found if Path(finding.file).is_relative_to(Path.cwd())]
        links = [link_json(link, reach.relative(link.file)) for link in own if link.kind not in UNREAD_KINDS]
        faults = [fault.message for fault in own if fault.kind in UNREAD_KINDS]
        return page_of("links", links, offset) | abridged({"faults": faults})

    def outline(self, path: str = ".", offset: NonNegativeInt = 0) -> Data:
        place = reach.place(path)
        if place.is_dir():
            pages = self._workspace.links.index(place).overview(reach.documents(path))
            return page_of_lines("pages", [f"{page.path.as_posix()}: {page.title}" for page in pages], offset)
        headings = self._workspace.browsing.outline(place)
        lines = [f"{heading.line}: {'#' * heading.level} {heading.title} (#{id})" for heading, id in headings]
        return page_of_lines("headings", lines, offset)

    def search(self, words: str, path: str = ".", offset: NonNegativeInt = 0) -> Data:
        lines = [
            f"{hit.path.as_posix()}:{hit.line}: {hit.before[-_CONTEXT:]}{hit.words}{hit.after[:_CONTEXT]}"
            for hit in self._workspace.browsing.find_words(words, reach.documents(path))
        ]
        return page_of_lines("lines", lines, offset)

    def backlinks(self, file: str, heading: str = "", offset: NonNegativeInt = 0) -> Data:
        path, browsing, line = reach.readable(file), self._workspace.browsing, None
        if heading:
            named = (own.line for own, id in browsing.outline(path) if heading.lstrip("# ") in (id, own.title))
            if (line := next(named, None)) is None:
                raise DoceditError(message("no_heading", name=file, heading=heading))
        found = (pair for pair in browsing.backlinks(path, line) if pair[0].is_relative_to(Path.cwd()))
        return page_of_lines(
            "links", [f"{reach.relative(page)}:{link.line}: {link.address}" for page, link in found], offset
        )

    def apply(
        self,
        file: str,
        reply: Annotated[dict[str, Any] | str, WithJsonSchema(agents_reply_schema())],
        dry_run: bool = False,
        partial: bool = False,
        suggest: bool = False,
        strict: bool = False,
    ) -> Data:
        path, text = reach.writable(file, may_be_gone=True), reply if isinstance(reply, str) else as_json(reply)
        for key in reply if isinstance(reply, dict) else ():
            if key.lower().replace("_", "").replace("-", "") in _ARGUMENTS:
                raise DoceditError(message("argument_in_reply", name=key))
        if len(text) > MOST_BYTES:
            raise DoceditError(message("reply_too_long"))
        if path.exists() and self._workspace.is_renumbered(path, text, self._listed.get(path.absolute(), {})):
            raise DoceditError(message("renumbered", name=path))
        # An agent may ask for more care than the settings do, and never for less.
        flags = {"suggest": suggest or None, "strict": strict or None}
        job = reach.limited(Job(flags, dry_run=dry_run, partial=partial, unprompted=True), path)
        return _report(self._workspace.apply([path] if path.exists() else [], text, job), path)

    def undo(self, file: str, id: PositiveInt | None = None, change: PositiveInt | None = None) -> Data:
        is_own_move = (reach.inside(file), id) in self._moves
        path = reach.inside(file) if is_own_move else reach.writable(file, may_be_gone=True)
        log = [] if is_own_move else self._workspace.history.log(path)
        in_force = (logged for logged in log if logged.entry.in_force and not logged.entry.target)
        if logged := next((logged for logged in in_force if id in (None, logged.entry.id)), None):
            id = logged.entry.id
            if (reach.inside(file), id) not in self._moves:
                reach.check_edited(logged.edited_paths, path)
        (reversal,), notes = self._workspace.history.undo(path, id, [change] if change else [])
        files = [reach.relative(edit.new_path or edit.path) for edit in reversal.edits]
        return _filled({"status": reversal.status, "target": reversal.target, "files": files, "notes": notes})

    def move(
        self,
        file: str | Annotated[list[str], Field(min_length=1)],
        to_file: str,
        heading: str = "",
        anchor: str = "",
        position: Literal["before", "after"] = "after",
        redirects: bool = True,
        dry_run: bool = False,
    ) -> Data:
        paths = [reach.movable(name, to_file) for name in ([file] if isinstance(file, str) else file)]
        job, links = reach.limited(Job(dry_run=dry_run, is_agents=True), paths[0]), self._workspace.links
        if anchor and not heading:
            raise DoceditError(message("anchor_without_heading"))
        if position == "before" and not anchor:
            raise DoceditError(message("position_without_anchor"))
        if heading and len(paths) > 1:
            raise DoceditError(message("section_of_several"))
        if heading:
            # Seeking the anchor reads that file, so it is checked first.
            place = Place(reach.writable(to_file) if anchor else Path(to_file), anchor, position)
            outcome = links.move_section(reach.writable(str(paths[0])), heading, place, job, redirects)
        else:
            outcome = links.move(paths, Path(to_file), job, to_file.endswith("/"), redirects)
        if outcome.written:
            ends = (path for edit in outcome.edits for path in (edit.old_path, edit.new_path) if path)
            self._moves |= {(real_path(path), outcome.session) for path in (*paths, *ends)}
        return _report(outcome, paths[0])


def _report(outcome: Outcome, path: Path) -> Data:
    """Only what the agent does not know yet. Its paths start from the agent's folder."""
    whole, project = outcome.to_report(), find_project(path)
    # One that was not found just as it was quoted, or was made in several places.
    notable = (change for change in outcome.changes if change.matched or change.count or change.skipped)
    fields = {"number", "line", "matched", "count", "skipped"}
    markers = [
        marker | {"file": marker["file"] and reach.relative(project / marker["file"]), "instruction": None}
        for marker in whole["markers"]
    ]
    diff = whole["diff"] if outcome.status == "proposed" else []
    return _filled(
        {name: whole[name] for name in ("status", "written", "suggested", "session", "error", "exit_status", "notes")}
        | {
            "files": [reach.relative(edit.new_path or edit.path) for edit in outcome.edits if edit],
            "changes": [change.model_dump(include=fields, exclude_defaults=True) for change in notable],
            "links_followed": len(outcome.links),
            "markers": list(map(_filled, markers)),
            "problems": list(map(_filled, whole["problems"])),
            "diff": [hunk | {"file": reach.relative(hunk.get("file", path))} for hunk in diff],
        }
    )


def _filled(data: Data) -> Data:
    return abridged({name: value for name, value in data.items() if value})
