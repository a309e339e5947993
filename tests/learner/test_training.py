import torch
from transformers import SmolLM3Config, SmolLM3ForCausalLM

from ajar.learner.trainer.training import SAMPLES, _sample


@torch.no_grad()
def test_samples_are_the_same_whether_or_not_a_models_config_turns_its_cache_off():
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "vocab_size": 99}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 2}
    ends = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    model, samples = SmolLM3ForCausalLM(SmolLM3Config(**sizes, **heads, **ends)).eval(), []
    for use_cache in (True, False):
        model.config.use_cache = use_cache
        samples.append(_sample(model, [5, 6, 7], 0.7, iter(range(6))))

    assert samples[0] == samples[1]
    assert [len(sample) for sample in samples[0]] == [6] * SAMPLES
