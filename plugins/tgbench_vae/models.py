"""The VAEs with one latent, put together from the kit's parts."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from textgen_bench import Decoding, Floats, Training, TrainingData
from textgen_bench.toolkit import History, LstmDecoder, train, vae
from tgbench_vae.bypass import BypassNetwork
from tgbench_vae.length_prior import LengthPrior
from tgbench_vae.options import LengthVaeOptions, VaeOptions

OptionsT = TypeVar("OptionsT", bound=VaeOptions)
LengthOptionsT = TypeVar("LengthOptionsT", bound=LengthVaeOptions)


def parts(options: vae.AutoencoderOptions, words: int, **told: Any) -> dict[str, Any]:
    """Those of a `vae.Network`. `told` is what the decoder reads besides the latent."""
    encoder, size = vae.Encoder(options, words), options.latent_size
    shared = encoder.embedding if options.tied else None
    decoder = LstmDecoder(options, words, embedding=shared, latent_size=size, **told)
    found: dict[str, Any] = {"encoder": encoder, "decoder": decoder}
    if isinstance(options, VaeOptions) and options.bow_weight:
        found["bag_of_words"] = vae.BagOfWords(size, words, options.bow_weight)
    return found


class Autoencoder(vae.Autoencoder[vae.AutoencoderOptions]):
    """It has no prior. Samples from N(0, I) show what the KL term is for."""

    def build_network(self) -> vae.Network:
        return vae.Network(**parts(self.options, len(self.vocabulary)))


class Vae(vae.Vae[OptionsT]):
    """Each variant's options name its update rule, its extra loss and its depth."""

    def __init__(self, options: OptionsT, device: str = "cpu") -> None:
        super().__init__(options, device)
        self.update_rule = vae.AggressiveUpdates if options.aggressive else vae.JointUpdates

    def build_network(self, **told: Any) -> vae.Network:
        options, words = self.options, len(self.vocabulary)
        if options.bypass:
            return BypassNetwork(**parts(options, words, latent_sets_state=False, **told))
        return vae.Network(**parts(options, words, **told))

    def draw_latents(self, count: int, rng: np.random.Generator) -> Floats:
        """A bypass has no prior, so a sample starts from the zero state."""
        state = self.options.bypass * 2 * self.options.layers * self.options.hidden_size
        return np.pad(super().draw_latents(count, rng), [(0, 0), (0, state)])

    def train_network(self, data: TrainingData, training: Training) -> History:
        options = self.options
        share = options.autoencoder_epochs / (options.autoencoder_epochs + options.max_epochs)
        if share:
            self._pretrain_encoder(data, training, share)
        return train(self.learner(data), options, training, span=(share, 1))

    def _pretrain_encoder(self, data: TrainingData, training: Training, share: float) -> None:
        """Li et al. 2019: a new decoder meets a latent that is already worth reading."""
        network, epochs = self.network, self.options.autoencoder_epochs
        decoders = set(network.parameters()) - set(network.encoder.parameters())
        untrained = {parameter: parameter.detach().clone() for parameter in decoders}
        plain = self.options.model_copy(update={"kl_weight": 0, "max_epochs": epochs})
        updates = vae.JointUpdates(network, plain, *map(self.batcher, (data.train, data.valid)))
        train(updates, plain, training, "autoencoder", (0, share))
        for parameter, values in untrained.items():
            parameter.detach().copy_(values)


class LengthVae(Vae[LengthOptionsT]):
    """The decoder counts down from a length, which a prior supplies and `ppl` pays for."""

    def build_network(self, **told: Any) -> vae.Network:
        return super().build_network(longest=self.longest, **told)

    def draw_lengths(self, count: int, rng: np.random.Generator) -> list[int]:
        return LengthPrior(self.options.length_prior, self.lengths).draw(count, rng)

    def sample_at_lengths(self, lengths: Sequence[int], seed: int, decoding: Decoding) -> list[str]:
        return self.write(None, lengths, seed, decoding)

    def length_loss(self, lengths: Sequence[int]) -> Floats:
        return LengthPrior(self.options.length_prior, self.lengths).loss(lengths)
