"""What the name of a GGUF file says about it."""

import re

_PART = re.compile(r"(.*)-\d{5}-of-(\d{5})\.gguf")
_BESIDE_A_MODEL = re.compile(r"mmproj|imatrix|(^|[-_./])(mtp|dflash|eagle3|draft)[-_./]", re.I)


def parts_of(name: str) -> list[str]:
    """All the files of the model that this one belongs to, in order."""
    if not (found := _PART.fullmatch(name)):
        return [name]
    return [f"{found[1]}-{n:05}-of-{found[2]}.gguf" for n in range(1, int(found[2]) + 1)]


def models_among(names: list[str]) -> list[str]:
    """The first file of each, less the projectors and draft models that are kept beside them."""
    files = [name for name in names if name.endswith(".gguf") and parts_of(name)[:1] == [name]]
    # A repository's every model may have such a word in its name.
    unprefixed = [n for n in files if not re.search(r"mmproj|imatrix|(^|/)(mtp|dflash|eagle3)-", n)]
    return [name for name in files if not _BESIDE_A_MODEL.search(name)] or unprefixed


def is_quantised_as(name: str, kind: str) -> bool:
    return bool(re.search(rf"(?<![A-Z]){kind}(-00001-of-\d+)?\.gguf$", name, re.IGNORECASE))
