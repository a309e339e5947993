import pytest


@pytest.fixture
def hollow(tmp_path):
    """A model's files by name, with nothing in them."""
    (tmp_path / "model" / "source").mkdir(parents=True)
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / "model" / "source" / name).touch()
    (file := tmp_path / "model" / "hollow.gguf").touch()
    return file
