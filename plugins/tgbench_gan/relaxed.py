"""The GANs whose critic's gradient reaches the generator through soft words: TextGAN and GSGAN."""

import torch
from torch import Tensor
from torch.nn import functional

from textgen_bench.toolkit import BOUNDARY, LstmDecoder
from tgbench_gan.critic import Critic
from tgbench_gan.game import Game
from tgbench_gan.options import GsganOptions, TextganOptions

# In mean squared distances between real sentences, since the features' scale moves as they learn.
_BANDWIDTHS = (0.25, 0.5, 1, 2, 4)


def gumbel_softmax(log_probabilities: Tensor, temperature: float) -> Tensor:
    """Soft words, of which each row's largest is an exact draw."""
    # torch's gumbel_softmax draws its noise several times as slowly on a CPU.
    uniform = torch.rand_like(log_probabilities).clamp_(min=torch.finfo(torch.float32).tiny)
    return ((log_probabilities - uniform.log_().neg_().log_()) / temperature).softmax(1)


def soft_argmax(log_probabilities: Tensor, temperature: float) -> Tensor:
    """One-hot draws, with the gradient of a softmax over the logits and their Gumbel noise.

    Words that were soft on the way forward too would be all that a critic needs to see.
    """
    soft = gumbel_softmax(log_probabilities, temperature)
    return (soft - soft.detach()).scatter_add(
        1, soft.argmax(1, keepdim=True), torch.ones_like(soft[:, :1])
    )


def relaxed_features(
    generator: LstmDecoder, critic: Critic, count: int, steps: int, temperature: float
) -> Tensor:
    """The critic's features of new sentences, as a function of the generator's weights."""
    size = generator.embedding.embedding_dim
    tables = torch.cat([generator.embedding.weight, critic.embedding.weight], dim=1).detach()
    words = torch.full((steps, count), BOUNDARY, device=tables.device)
    rows, previous = torch.arange(count, device=words.device), generator.embedding(words[0].clone())
    state, seen, filling = None, [], tables[BOUNDARY, size:].expand(count, -1)
    for position in range(steps):
        output, (hidden, cell) = generator.lstm(previous[None], state)
        chosen = soft_argmax(generator.softmax.log_probabilities(output[0]), temperature)
        words[position, rows] = drawn = chosen.argmax(1)
        soft = chosen @ tables
        seen.append(filling.index_copy(0, rows, soft[:, size:]))
        if not (going := drawn != BOUNDARY).any():
            break
        # The lookup adds nothing, and trains the drawn words' rows without a dense gradient.
        looked_up = generator.embedding(drawn)
        previous = (soft[:, :size] + looked_up - looked_up.detach())[going]
        rows, state = rows[going], (hidden[:, going], cell[:, going])
    seen += [filling] * (steps - len(seen)) * critic.reads_filling
    return critic.forward(words[: len(seen)], torch.stack(seen))


def discrepancy(real: Tensor, fake: Tensor) -> Tensor:
    """The squared maximum mean discrepancy, under a mean of Gaussian kernels."""
    both = torch.cat([real, fake])
    norms = both.square().sum(1)
    distances = (norms[:, None] + norms - 2 * both @ both.T).clamp(min=0)
    scale = distances[: len(real), : len(real)].mean().detach()
    # Where the real sentences are all alike, only the others can give a scale.
    scale = scale.maximum(distances.mean().detach() / 10).clamp(min=1e-6)
    kernel = torch.stack([(-distances / (width * scale)).exp() for width in _BANDWIDTHS]).mean(0)
    signs = torch.cat(
        [both.new_full((len(real),), 1 / len(real)), both.new_full((len(fake),), -1 / len(fake))]
    )
    return signs @ kernel @ signs


class TextganGame(Game[TextganOptions, LstmDecoder]):
    """Zhang et al. 2017."""

    def critic_loss(self, real: Tensor, fake: Tensor) -> Tensor:
        apart = len(real) * discrepancy(real, fake)
        return super().critic_loss(real, fake) - self.options.mmd_weight * apart

    def generator_loss(self, done: float) -> Tensor:
        shape = self.options.adversarial_batch, self.data.real.steps
        fake = relaxed_features(self.generator, self.critic, *shape, 1 / self.options.sharpness)
        return len(fake) * discrepancy(self.critic(self.real()).detach(), fake)


def annealed_temperature(options: GsganOptions, done: float) -> float:
    fall = options.first_temperature - options.last_temperature
    return options.first_temperature - fall * min(1, 2 * done)


def slopes(critic: Critic, real: Tensor, fake: Tensor) -> Tensor:
    """The norm of the log odds' gradient by one-hot words, somewhere between each two sentences.

    Gulrajani et al. 2017 hold it near 1, which keeps a critic from becoming sure too soon.
    """
    table, shares = critic.embedding, torch.rand(real.shape[1], 1, device=real.device)
    between = torch.lerp(table(real), table(fake), shares)
    # cuDNN's LSTM has no second derivative.
    with torch.backends.cudnn.flags(enabled=False):
        odds = critic.logits(critic(real.maximum(fake), between))
    (gradient,) = torch.autograd.grad(odds.sum(), between, create_graph=True)
    # By one-hot words it is this times the table, whose norm needs no column for each word.
    squares = (gradient @ (table.weight.T @ table.weight) * gradient).sum((0, 2))
    return (squares + 1e-12).sqrt()


class GsganGame(Game[GsganOptions, LstmDecoder]):
    """Kusner and Hernández-Lobato 2016."""

    def generator_loss(self, done: float) -> Tensor:
        shape = self.options.adversarial_batch, self.data.real.steps
        temperature = annealed_temperature(self.options, done)
        fake = relaxed_features(self.generator, self.critic, *shape, temperature)
        return functional.softplus(-self.critic.logits(fake)).sum()

    def contest(self, real: Tensor, fake: Tensor) -> Tensor:
        loss, weight = super().contest(real, fake), self.options.gradient_penalty
        return (
            loss + weight * (slopes(self.critic, real, fake) - 1).square().sum() if weight else loss
        )
