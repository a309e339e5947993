"""Lays an adapter over a context's weights, and takes it off again."""

import ctypes
import hashlib

import llama_cpp

from engines.adapters import Adapter
from engines.llama import library
from engines.llama.cache import Cache
from engines.llama.weights import Weights
from house.errors import AjarError


class Lora:
    """Not thread-safe: it belongs to the model's worker."""

    def __init__(self, weights: Weights, cache: Cache) -> None:
        self._weights = weights
        self._cache = cache
        # The last one stays loaded, since calls with it and without it may take turns.
        self._loaded: tuple[str, llama_cpp.llama_adapter_lora_p] | None = None
        self.applied: Adapter | None = None

    def apply(self, adapter: Adapter | None) -> None:
        """No call may be in progress: all that is cached was computed with the old weights."""
        if adapter == self.applied:
            return
        self._set([], [])
        self.applied = None
        if adapter is not None:
            self._set([self._load(adapter)], [adapter.strength])
            self.applied = adapter

    def _set(self, handles: list[llama_cpp.llama_adapter_lora_p], scales: list[float]) -> None:
        self._cache.clear()
        if llama_cpp.llama_set_adapters_lora(
            self._cache.context,
            (llama_cpp.llama_adapter_lora_p_ctypes * len(handles))(*handles),
            len(handles),
            (ctypes.c_float * len(scales))(*scales),
        ):
            raise AjarError(f"llama.cpp could not change adapters ({library.last_error()})")

    def _load(self, adapter: Adapter) -> llama_cpp.llama_adapter_lora_p:
        if self._loaded and self._loaded[0] == adapter.sha256:
            return self._loaded[1]
        try:
            with adapter.file.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError as error:
            raise AjarError(f"{adapter.file.name} cannot be read: {error.strerror}") from None
        if digest != adapter.sha256:
            raise AjarError(f"{adapter.file.name} is corrupt: it is not the file that was baked")
        handle = llama_cpp.llama_adapter_lora_init(self._weights.model, bytes(adapter.file))
        if not handle:
            raise AjarError(
                f"{adapter.file.name} is no adapter for {self._weights.file.name} "
                f"({library.last_error()})"
            )
        if self._loaded:
            llama_cpp.llama_adapter_lora_free(self._loaded[1])
        self._loaded = adapter.sha256, handle
        return handle
