"""Options that a model gained after its release. Imports no torch."""

from typing import Any, ClassVar

from pydantic import SerializerFunctionWrapHandler, model_serializer

from textgen_bench import Options


class LaterOptions(Options):
    later: ClassVar[frozenset[str]] = frozenset()
    """Recorded only where a preset or a user sets them. Each one's default is the old behaviour.

    A released checkpoint is found by a hash of all the options that its model had then.
    """

    @model_serializer(mode="wrap")
    def _without_the_unset(self, serialise: SerializerFunctionWrapHandler) -> dict[str, Any]:
        unset = self.later - self.model_fields_set
        return {name: value for name, value in serialise(self).items() if name not in unset}
