"""The bundled tasks."""

from textgen_bench import (
    Completer,
    Continuer,
    LabelSampler,
    LatentModel,
    Ranker,
    Responder,
    Sampler,
    TaskSpec,
    hookimpl,
)


@hookimpl
def tgbench_tasks() -> list[TaskSpec]:
    return [
        TaskSpec(
            name="generation",
            load="tgbench_tasks.generation:Generation",
            title="Writing new text",
            summary="A model learns from a corpus, and writes new texts that should pass for more "
            "of it.",
            key="“train”, “valid” and “test” name the part of the corpus that a score is held "
            "against.",
            needs=[Sampler],
            decodes=True,
            revision=1,
        ),
        TaskSpec(
            name="completion",
            load="tgbench_tasks.completion:Completion",
            title="Finishing sentences",
            summary="A model guesses the last one to three words of sentences that it has not "
            "seen.",
            key="The number is how many words were hidden. “forced” feeds the decoder the known "
            "words, and “free” its own.",
            needs=[Completer],
            has_outputs=False,
            borrows="generation",
            revision=1,
        ),
        TaskSpec(
            name="retrieval",
            load="tgbench_tasks.retrieval:Retrieval",
            title="Finding documents",
            summary="A model ranks documents for each query, and people's judgments say which fit.",
            key="“held-out” scores are over the two thirds of the queries on which no setting was "
            "chosen, and “tuning” ones over the rest.",
            needs=[Ranker, LatentModel],
            has_outputs=False,
            revision=1,
        ),
        TaskSpec(
            name="conditional",
            load="tgbench_tasks.conditional:Conditional",
            title="Questions and replies",
            summary="A model responds to a source text, and is compared with a person's response.",
            key="“map” is the likeliest output and “sampling” a draw. “shuffled” holds the "
            "likeliest to another source's target, so a model that reads its source scores less "
            "there.",
            needs=[Responder],
            condition="source",
            revision=1,
        ),
        TaskSpec(
            name="labelled",
            load="tgbench_tasks.labelled:Labelled",
            title="Writing training data",
            summary="A model writes texts of each class, and a classifier learns from them.",
            key="“train” and “test” name the part of the corpus that a score is held against.",
            needs=[LabelSampler],
            decodes=True,
            condition="label",
            revision=1,
        ),
        TaskSpec(
            name="continuation",
            load="tgbench_tasks.continuation:Continuation",
            title="Continuing prompts",
            summary="A model goes on from the first words of held-out texts, and is compared with "
            "how they really go on.",
            needs=[Continuer],
            decodes=True,
            condition="prompt",
            borrows="generation",
            revision=1,
        ),
    ]
