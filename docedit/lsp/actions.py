"""What the editor offers at a place: code actions, lenses and completions."""

from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from docedit.engine.workspace import FileEdit, Workspace
from docedit.engine.workspace.composing import CLOSING, completions, wrapping
from docedit.harness.request import prompt
from docedit.lsp.analysis import Analysis, converted
from docedit.lsp.buffer import Buffer
from docedit.lsp.commands import Commands
from docedit.lsp.editor import Editor, as_text
from docedit.lsp.report import APPLY_KEPT
from docedit.text.changeset import ChangeSet, Edit, Span

_FIX, _REWRITE = types.CodeActionKind.QuickFix, types.CodeActionKind.RefactorRewrite
_COMPLETION_KINDS = {
    "marker": types.CompletionItemKind.Snippet,
    "file": types.CompletionItemKind.File,
    "heading": types.CompletionItemKind.Reference,
}


class Actions:
    def __init__(self, editor: Editor, workspace: Workspace, analysis: Analysis, commands: Commands) -> None:
        self._editor, self._workspace, self._analysis, self._commands = editor, workspace, analysis, commands

    def code_actions(self, buffer: Buffer, params: types.CodeActionParams) -> list[types.CodeAction]:
        span = buffer.span(params.range)
        # An editor asks at every move of the cursor, to show its light bulb. That is for what stands there.
        is_asked_for = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
        if self._commands.runner.is_running(buffer.path):
            actions = [_action(_command("Cancel the running call", "cancel", buffer), _FIX)]
        else:
            actions = [*self._fixes(buffer, span), *(_action(command, _FIX) for command in self._at(buffer, span))]
            actions += self._on_selection(buffer, span)
            actions += [_action(command, _FIX) for command in self._anywhere(buffer) if is_asked_for or actions]
        only = params.context.only
        return [
            action for action in actions if not only or f"{action.kind}.".startswith(tuple(f"{kind}." for kind in only))
        ]

    def lenses(self, buffer: Buffer, params: types.CodeLensParams) -> list[types.CodeLens]:
        found = self._analysis.inspect(buffer)
        ready = [marker for marker in found.markers if marker.state == "ready"]
        placed: list[tuple[Span, types.Command]] = []
        for marker in found.markers:
            if marker.state == "ready":
                placed.append((marker.span, _command("Carry out", "process", buffer, marker.span)))
                placed.append((marker.span, _command("Suggest", "suggest", buffer, marker.span)))
            if len(ready) > 1 and marker is ready[0]:
                placed.append((marker.span, _command(f"Carry out all {len(ready)}", "process", buffer)))
            if not marker.locked:
                placed.append((marker.span, _command("Remove", "remove", buffer, marker.span)))
        for suggestion in self._workspace.suggestions.of(found):
            span = suggestion.marks[0].span
            placed.append((span, _command(f"Accept {suggestion.number}", "accept", buffer, span)))
            placed.append((span, _command("Reject", "reject", buffer, span)))
        return [types.CodeLens(buffer.range(Span(span.start, span.start)), command) for span, command in placed]

    def completions(self, buffer: Buffer, params: types.CompletionParams) -> types.CompletionList:
        position, index = buffer.place(params.position), self._analysis.link_index(buffer)
        has_snippets = self._editor.can("text_document.completion.completion_item.snippet_support")
        offers, items = completions(buffer.path, buffer.source.text, position, index, self._editor), []
        for number, completion in enumerate(offers):
            is_marker = completion.kind == "marker"
            text = completion.text + (f"{'$0' if has_snippets else ''}{CLOSING}" if is_marker else "")
            item = types.CompletionItem(
                f"{completion.text}…{CLOSING}" if is_marker else completion.text,
                kind=_COMPLETION_KINDS[completion.kind],
                detail=completion.detail or None,
                sort_text=f"{number:05}",
                filter_text=completion.text,
                text_edit=types.TextEdit(buffer.range(completion.span), text),
                insert_text_format=types.InsertTextFormat.Snippet if is_marker and has_snippets else None,
            )
            items.append(item)
        # Incomplete, so that the editor asks again: the `@` that was typed may be the start of the closer.
        return types.CompletionList(is_incomplete=bool(items), items=items)

    def _fixes(self, buffer: Buffer, span: Span) -> Iterator[types.CodeAction]:
        """Those of the findings on the lines of the cursor or the selection."""
        document = self._analysis.inspect(buffer).document
        lines = document.lines.span(*document.lines.range(span))
        for finding in self._analysis.findings(buffer):
            for fix in finding.fixes if lines.holds(finding.span) or lines.overlaps(finding.span) else ():
                changes = ChangeSet.of(document.text, [Edit(*finding.span, fix.text)])
                yield types.CodeAction(
                    as_text(f"Write {fix.text.strip()}" if fix.text else f"Remove {finding.span.of(document.text)}"),
                    _FIX,
                    diagnostics=[converted(buffer, finding)],
                    is_preferred=fix.is_certain,
                    edit=self._workspace_edit(buffer, changes),
                )

    def _workspace_edit(self, buffer: Buffer, changes: ChangeSet) -> types.WorkspaceEdit:
        return self._editor.workspace_edit([FileEdit.of(buffer.path, buffer.text, buffer.source.to_raw(changes))])

    def _at(self, buffer: Buffer, span: Span) -> Iterator[types.Command]:
        """For the nearest marker and suggestion on the lines of the cursor or the selection."""
        found = self._analysis.inspect(buffer)
        lines = found.document.lines.span(*found.document.lines.range(span))

        def distance(other: Span) -> int:
            return max(other.start - span.start, span.start - other.end + 1, 0)

        near = (marker for marker in found.markers if marker.span.overlaps(lines))
        if marker := min(near, key=lambda marker: distance(marker.span), default=None):
            if marker.state == "ready":
                yield _command("Carry out this marker", "process", buffer, marker.span)
                yield _command("Carry out this marker as suggestions", "suggest", buffer, marker.span)
            if not marker.locked:
                yield _command("Remove this marker", "remove", buffer, marker.span)
        if mark := min(found.document.marks_near(lines), key=lambda mark: distance(mark.span), default=None):
            yield _command("Accept this suggestion", "accept", buffer, mark.span)
            yield _command("Reject this suggestion", "reject", buffer, mark.span)
        losses = self._analysis.losses_in(buffer)
        if any(loss.span.start <= lines.end and lines.start <= loss.span.end for loss in losses):
            yield _command("Dismiss the loss warnings", "dismiss", buffer)

    def _on_selection(self, buffer: Buffer, span: Span) -> Iterator[types.CodeAction]:
        document = self._analysis.inspect(buffer).document
        # Helix's cursor is a selection of one character.
        if len(document.span_to_clean(span).of(document.clean).strip()) < 2:
            return
        for verb in ("Proofread", "Shorten"):
            instruction = prompt(f"selection-{verb.lower()}.md").strip()
            yield _action(_command(f"{verb} the selection", "process", buffer, span, instruction), _REWRITE)
        if changes := wrapping(document, span):
            edit = self._workspace_edit(buffer, changes)
            yield types.CodeAction("Wrap the selection in a marker, as its instruction", _REWRITE, edit=edit)

    def _anywhere(self, buffer: Buffer) -> Iterator[types.Command]:
        found = self._analysis.inspect(buffer)
        if any(marker.state == "ready" for marker in found.markers):
            yield _command("Carry out all markers", "process", buffer)
            yield _command("Carry out all markers as suggestions", "suggest", buffer)
        if found.document.marks:
            yield _command("Accept all suggestions", "accept", buffer)
            yield _command("Reject all suggestions", "reject", buffer)
        if buffer.path in self._commands.kept:
            yield _command(APPLY_KEPT, "apply", buffer)
        if not buffer.is_untitled and self._workspace.history.has_edit_in_force(buffer.path):
            yield _command("Undo the last AI edit", "undo", buffer)


def _command(
    title: str, name: str, buffer: Buffer, span: Span | None = None, instruction: str | None = None
) -> types.Command:
    options: dict[str, Any] = {"wait": False}
    if span:
        options |= {"range": buffer.range(span), "quote": span.of(buffer.source.text)}
    if instruction:
        options["instruction"] = instruction
    return types.Command(title, f"docedit.{name}", arguments=[buffer.uri, options])


def _action(command: types.Command, kind: types.CodeActionKind) -> types.CodeAction:
    return types.CodeAction(command.title, kind.value, command=command)
