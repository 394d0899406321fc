import json

from docedit.harness.reply import decode_reply
from docedit.markdown.document import Document
from docedit.merger.merge import merge
from docedit.merger.rules import Rules


def op(name, find=None, content=None, **more):
    return {
        key: value for key, value in {"op": name, "find": find, "content": content, **more}.items() if value is not None
    }


def reply(*operations):
    return json.dumps({"type": "changes", "changes": operations})


def merged(text, *operations, suffix=".md", asked=False, **rules):
    """Every example also proves the laws: a refusal changes nothing, and a merge can be inverted."""
    document = Document(text, suffix)
    tasks = frozenset(marker.number for marker in document.markers if asked)
    result = merge(document, decode_reply(reply(*operations)).operations, Rules(tasks, **rules))
    changes = document.source.to_raw(result.changes)
    assert changes.apply(text) == result.result.source.raw
    assert changes.invert(text).apply(result.result.source.raw) == text
    assert result.accepted or (not changes and result.problems)
    return result


def result_of(text, *operations, **options):
    result = merged(text, *operations, **options)
    assert result.accepted, [str(problem) for problem in result.problems]
    return result.result.source.raw


def refusal_of(text, *operations, **options):
    result = merged(text, *operations, **options)
    assert not result.accepted, result.result.text
    return result.problems[0]
