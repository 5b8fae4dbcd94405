"""Bahuleyan 2018: the decoder also starts from the encoder's last state, unpaid for."""

from dataclasses import replace

import torch
from torch import Tensor

from textgen_bench.toolkit import Batch, Given, vae


class BypassNetwork(vae.Network):
    """To the harness, the state is more columns of the latent, which have no noise."""

    def infer(self, batch: Batch) -> tuple[Given, Tensor]:
        gaussian, state = self.encoder.with_state(batch)
        given, kl = self.draw(batch, gaussian)
        return replace(given, start=state), kl

    def posterior(self, batch: Batch) -> Tensor:
        gaussian, state = self.encoder.with_state(batch)
        return torch.cat([gaussian, torch.stack([state, torch.full_like(state, -torch.inf)], 1)], 2)

    def given(self, latents: Tensor, lengths: Tensor) -> Given:
        size = self.encoder.gaussian.out_features // 2
        return Given(lengths, latents[:, :size], start=latents[:, size:])
