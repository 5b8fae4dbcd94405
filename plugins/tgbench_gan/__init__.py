"""Texygen's six GANs and RelGAN, each a way of moving one generator against one critic."""

from textgen_bench import ModelSpec, hookimpl
from tgbench_gan import options, presets

TGBENCH_API = 1


def _spec(name: str, summary: str, kind: type[options.GanOptions], cost: float) -> ModelSpec:
    return ModelSpec(
        name=name,
        summary=summary,
        load=f"tgbench_gan.models:{name.capitalize()}",
        options=kind,
        presets=presets.of(name),
        dataset_presets=presets.by_dataset(name),
        groups=["gans"],
        cost=cost,
        revision=1,
    )


@hookimpl
def tgbench_models() -> list[ModelSpec]:
    return [
        _spec(
            "seqgan",
            "A GAN trained by policy gradient, with roll-outs that a CNN scores",
            options.RolloutOptions,
            1.4,
        ),
        _spec(
            "maligan",
            "A GAN that weights its samples by normalised importance",
            options.MaliganOptions,
            1.1,
        ),
        _spec(
            "rankgan",
            "A GAN whose reward is a sentence's rank among real ones",
            options.RankganOptions,
            1.5,
        ),
        _spec(
            "leakgan",
            "A GAN whose generator is fed the discriminator's features",
            options.LeakganOptions,
            2.5,
        ),
        _spec(
            "textgan", "A GAN that matches the features of real text", options.TextganOptions, 1.3
        ),
        _spec(
            "gsgan",
            "A GAN trained through Gumbel-softmax, with no pre-training",
            options.GsganOptions,
            1.6,
        ),
        _spec(
            "relgan", "A relational memory, trained through soft words", options.RelganOptions, 2
        ),
    ]
