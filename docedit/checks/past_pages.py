"""Tells the pages that record the past. What they say of the code was true once, and is not to be corrected."""

from docedit.text.regex import lazy_regex

_PATH = lazy_regex(
    r"(?i)(?:^|/)(?:change-?logs?|release[-_]notes|blogs?|_posts|versioned_docs|(?:v|version-)?\d+\.(?:\d+|x)[\d.x]*)"
    r"(?:/|\.md$)"
)
_HEADING = lazy_regex(r"(?m)^## .*")
_RELEASE = lazy_regex(r"(?i)## \W*(?:(?:version|release) |v)?\d+\.\d+(?:\.\d+|\W*$|\W+\d{4})")


def records_the_past(name: str, text: str) -> bool:
    """A changelog, a blog, the docs of a released version, or any page whose sections are mostly releases."""
    headings = _HEADING.findall(text)
    return bool(_PATH.search(name)) or 2 * sum(bool(_RELEASE.match(line)) for line in headings) > len(headings)
