"""Each concept has one name, and each name one concept."""

import re
from collections import Counter
from pathlib import Path

import docedit


def test_no_class_name_means_two_things():
    package = Path(docedit.__file__).parent
    # The public API has short forms of inner classes, under the same names.
    sources = (file.read_text(encoding="utf-8") for file in package.rglob("*.py") if file != package / "api.py")
    counts = Counter(name for source in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", source))
    assert len(counts) > 100
    assert [name for name, count in counts.items() if count > 1] == []
