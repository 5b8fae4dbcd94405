"""Controls: cheats, so that a board shows which scores they fool."""

from functools import partial

from pydantic import Field

from textgen_bench import ModelSpec, hookimpl, toolkit

TGBENCH_API = 1

_CONTROLS = {
    "copy": ("Copy", "the training sentences themselves"),
    "edited-copy": ("EditedCopy", "training sentences, each with one word changed"),
    "one-sentence": ("OneSentence", "one training sentence, over and over"),
    "repertoire": ("Repertoire", "the same hundred training sentences"),
    "shuffled": ("Shuffled", "training sentences with their words shuffled"),
    "cut-off": ("CutOff", "the first 40 to 70% of training sentences"),
    "salad": ("Salad", "each word from an n-gram table of a random order"),
    "nonsense": ("Nonsense", "the salad, with random letters in place of rare words"),
    "mixed-in": ("MixedIn", "the salad, with a fifth replaced by validation sentences"),
    "padded-copy": ("PaddedCopy", "training sentences, each inside a longer sample of the salad"),
    "spliced": ("Spliced", "two training sentences, joined at a word that they share"),
}


class OverfittedOptions(toolkit.TrainingOptions):
    learning_rate: float = Field(0.005, gt=0, description="The rate in every epoch")
    max_epochs: int = Field(20, ge=1, description="All are run, whatever the validation loss does")


@hookimpl
def tgbench_models() -> list[ModelSpec]:
    control = partial(ModelSpec, groups=["controls"], in_all=False, cost=0.1, revision=1)
    cheats = [
        control(name=name, summary=f"Cheat: {summary}", load=f"tgbench_controls.cheats:{kind}")
        for name, (kind, summary) in _CONTROLS.items()
    ]
    overfitted = control(
        name="overfitted",
        summary="Cheat: an LSTM that is trained far too long, and sampled a little hot",
        load="tgbench_controls.overfitted:Overfitted",
        options=OverfittedOptions,
        cost=2,
    )
    return [*cheats, overfitted]
