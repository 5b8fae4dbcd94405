"""Options of the GANs. Each preset changes some of their defaults. Imports no torch."""

from typing import Literal, Self

from pydantic import Field, model_validator

from textgen_bench.toolkit import LanguageOptions


class GanOptions(LanguageOptions):
    """The inherited ones describe the generator and its pre-training, as they do `lstm`."""

    later = LanguageOptions.later | {"critic_passes", "critic_init_range", "critic_l2", "beta1"}

    max_epochs: int = Field(18, ge=0, description="Most epochs of pre-training")
    rounds: int = Field(150, ge=0, description="Adversarial rounds")
    generator_steps: int = Field(1, ge=1, description="In each round")
    critic_steps: int = Field(5, ge=1, description="In each round, after the generator's")
    critic_warmup: int = Field(1000, ge=0, description="Steps of the critic before the first round")
    generator_rate: float = Field(0.001, gt=0, description="Adam's rate in the adversarial phase")
    critic_rate: float = Field(0.002, gt=0, description="Adam's rate for the critic")
    beta1: float = Field(0.9, ge=0, lt=1, description="Adam's momentum for both, in that phase")
    adversarial_batch: int = Field(64, ge=2, description="Sentences on each side of a step")
    critic_embedding_size: int = Field(32, ge=1, le=8192, description="The critic has its own")
    critic_filters: int = Field(
        32, ge=1, le=4096, description="Over two words; twice as many are over three"
    )
    critic_passes: int = Field(1, ge=1, description="The critic's steps on each written sentence")
    critic_init_range: float | None = Field(
        None, gt=0, description="Start its embedding uniform in this range; none for torch's own"
    )
    critic_l2: float = Field(0, ge=0, description="Weight of the L2 penalty on its last layer")


class RewardOptions(GanOptions):
    later = GanOptions.later | {"shuffled_rewards"}

    shuffled_rewards: bool = Field(
        False, description="A control: each reward goes to a random sentence of the batch"
    )


class RolloutOptions(RewardOptions):
    rollouts: int = Field(4, ge=1, le=256, description="Completions that value each prefix")


class MaliganOptions(RewardOptions):
    baseline: float = Field(1, ge=0, le=1, description="Taken from each weight, in mean weights")


class RankganOptions(RolloutOptions):
    gamma: float = Field(4, gt=0, description="Sharpens the ranker's softmax over cosines")
    references: int = Field(16, ge=1, description="Real sentences that each is compared with")


class LeakganOptions(RolloutOptions):
    later = RolloutOptions.later | {"interleaved_epochs"}

    layers: Literal[1] = Field(1, description="LSTM layers of the manager, and of the worker")
    max_epochs: int = Field(10, ge=0, description="Most epochs of pre-training")
    halve_after: int = Field(4, ge=0, description="Epochs before the rate may be halved")
    critic_warmup: int = Field(
        60, ge=0, description="Steps of the critic before each epoch of pre-training"
    )
    rounds: int = Field(100, ge=0, description="Adversarial rounds")
    goal_size: int = Field(4, ge=1, le=256, description="Width of the goal that the worker reads")
    horizon: int = Field(4, ge=1, le=64, description="Words over which a goal holds")
    interleave: int | None = Field(
        40, ge=1, description="Rounds between epochs of maximum likelihood; none for no such epoch"
    )
    interleaved_epochs: int = Field(1, ge=1, description="Of maximum likelihood, each time")


class TextganOptions(GanOptions):
    sharpness: float = Field(10, gt=0, description="Multiplies the logits of the soft argmax")
    mmd_weight: float = Field(1, ge=0, description="How much the critic seeks a large discrepancy")


class GsganOptions(GanOptions):
    later = GanOptions.later | {"critic_lstm_size", "reads_filling", "gradient_penalty"}

    max_epochs: int = Field(0, ge=0, description="Most epochs of pre-training")
    rounds: int = Field(300, ge=0, description="Adversarial rounds")
    critic_steps: int = Field(1, ge=1, description="In each round, after the generator's")
    critic_warmup: int = Field(0, ge=0, description="Steps of the critic before the first round")
    generator_rate: float = Field(0.003, gt=0, description="Adam's rate in the adversarial phase")
    first_temperature: float = Field(5, gt=0, description="Of the Gumbel softmax")
    last_temperature: float = Field(1, gt=0, description="Reached halfway through the rounds")
    critic_lstm_size: int | None = Field(
        None, ge=1, le=8192, description="The critic is an LSTM of this width; none for the CNN"
    )
    reads_filling: bool = Field(
        False, description="The critic reads on past a sentence's end, and so can teach its length"
    )
    gradient_penalty: float = Field(
        0, ge=0, description="Weight of the pull of the critic's slope towards 1"
    )


class RelganOptions(GanOptions):
    hidden_size: int = Field(96, ge=2, le=8192, description="Width of each slot of the memory")
    layers: Literal[1] = Field(1, description="Rounds of attention for each word")
    forget_bias: float = Field(1, description="Added to the memory's forget gate")
    learning_rate: float = Field(0.006, gt=0, description="The rate in the first epoch")
    batch_size: int = Field(64, ge=1, description="Sentences in a batch, or fewer paragraphs")
    max_epochs: int = Field(12, ge=0, description="Most epochs of pre-training")
    halve_after: int = Field(4, ge=0, description="Epochs before the rate may be halved")
    critic_steps: int = Field(1, ge=1, description="In each round, after the generator's")
    critic_warmup: int = Field(0, ge=0, description="Steps of the critic before the first round")
    critic_passes: Literal[1] = Field(1, description="Soft words are drawn anew for each step")
    slots: int = Field(1, ge=1, le=64, description="Rows of the memory")
    heads: int = Field(2, ge=1, description="Attention heads")
    representations: int = Field(
        4, ge=1, description="Slices of the critic's embedding, each with a verdict of its own"
    )
    last_sharpness: float = Field(
        100, ge=1, description="Multiplies the noisy logits, after an exponential rise from 1"
    )

    @model_validator(mode="after")
    def _slices_are_whole(self) -> Self:
        if self.hidden_size % self.heads:
            raise ValueError("hidden_size must be a multiple of heads")
        if self.critic_embedding_size % self.representations:
            raise ValueError("critic_embedding_size must be a multiple of representations")
        return self
