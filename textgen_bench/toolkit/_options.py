"""The options that the training loop reads. Imports no torch."""

from typing import Any, ClassVar, Literal

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from textgen_bench import Options


class TrainingOptions(Options):
    """How a network is trained. Subclass it to add the network's sizes, or to change a default."""

    later: ClassVar[frozenset[str]] = frozenset({"averaging"})
    """Options that are recorded only where a preset or a user sets them, because a checkpoint of
    format 1 is found by a hash of all the options that its model had then."""

    unknown_rate: float = Field(
        0.5, ge=0, le=1, description="How often the unknown word stands in for a once-seen word"
    )
    optimiser: Literal["adam", "sgd"] = Field("adam", description="The optimiser")
    learning_rate: float = Field(0.003, gt=0, description="The rate in the first epoch")
    decay: float = Field(1, gt=0, le=1, description="Multiplies the rate after each epoch")
    weight_decay: float = Field(0, ge=0, description="Each step shrinks weights by rate times this")
    batch_size: int = Field(32, ge=1, description="Sentences in a batch, or fewer paragraphs")
    clip_norm: float = Field(5, gt=0, description="Largest gradient norm")
    max_epochs: int = Field(18, ge=1, description="Training stops here at the latest")
    halve_after: int = Field(6, ge=0, description="Epochs before the rate may be halved")
    patience: int = Field(1, ge=1, description="Epochs without a better loss before a halving")
    halvings: int = Field(5, ge=1, description="Training stops at this halving")
    averaging: float = Field(
        0, ge=0, lt=1, description="Decay per step of a moving average of the weights; 0 for none"
    )

    @model_serializer(mode="wrap")
    def _without_the_unset(self, serialise: SerializerFunctionWrapHandler) -> dict[str, Any]:
        unset = self.later - self.model_fields_set
        return {name: value for name, value in serialise(self).items() if name not in unset}
