import os
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def check_page(name, true_text, comparable=lambda text: text):
    """Under `make docs`, a page that differs is rewritten."""
    page = DOCS / name
    if os.environ.get("PYTEST_REWRITE_DOCS") and comparable(page.read_text(encoding="utf-8")) != comparable(true_text):
        page.write_text(true_text, encoding="utf-8")
    assert comparable(page.read_text(encoding="utf-8")) == comparable(true_text), (
        "If docedit is right, run `make docs`."
    )
