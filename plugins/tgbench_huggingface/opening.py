"""Load a network that writes text, and its tokeniser."""

from typing import Any

import transformers

from textgen_bench import TgbenchError, toolkit

_MARKS = ("bos_token_id", "eos_token_id", "decoder_start_token_id", "forced_bos_token_id")


def open_pretrained(source: toolkit.Pretrained, dtype: str) -> tuple[Any, Any]:
    with source.loading(
        "Give a causal, chat or encoder-decoder language model with safetensors weights, "
        "by its name on the Hub or its folder."
    ):
        network, tokeniser = source.network(_loader(source.config()), dtype), source.tokeniser()
    if tokeniser.eos_token_id is None:
        raise TgbenchError(f"{source.source} has no end mark. Give its tokeniser an eos_token.")
    # A model may come with penalties or beams of its own, which would not be the row's decoding.
    network.generation_config = transformers.GenerationConfig(
        **{name: getattr(network.generation_config, name, None) for name in _MARKS}
    )
    return network, tokeniser


def _loader(config: Any) -> Any:
    if config.is_encoder_decoder:
        return transformers.AutoModelForSeq2SeqLM
    # The library would load it as a causal model, which then writes noise.
    if any(name.endswith("ForMaskedLM") for name in config.architectures or ()):
        raise ValueError("it only fills in masked words")
    return transformers.AutoModelForCausalLM
