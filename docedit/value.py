"""The base of the values that are read from JSON, or written as it."""

from typing import Any, Self

from pydantic import BaseModel


class Value(BaseModel, frozen=True):
    def copy_with(self, **fields: Any) -> Self:
        """The fields are not validated."""
        return self.model_copy(update=fields)
