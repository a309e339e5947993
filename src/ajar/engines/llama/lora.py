"""Lays an adapter over a context's weights, and takes it off again."""

import ctypes
import hashlib
import threading
from typing import Any

import llama_cpp

from ajar.engines.adapters import Adapter
from ajar.engines.llama import library
from ajar.engines.llama.cache import Cache
from ajar.engines.llama.weights import Weights
from ajar.house.errors import AjarError


class Lora:
    def __init__(self, weights: Weights, cache: Cache) -> None:
        self._weights = weights
        self._cache = cache
        self._handles: dict[str, llama_cpp.llama_adapter_lora_p] = {}
        self._lock = threading.RLock()
        self.applied: Adapter | None = None

    def load(self, adapter: Adapter) -> llama_cpp.llama_adapter_lora_p:
        """From any thread, and without waiting for whoever is speaking."""
        with self._lock:
            if adapter.sha256 not in self._handles:
                self._handles[adapter.sha256] = self._read(adapter)
            return self._handles[adapter.sha256]

    def apply(self, adapter: Adapter | None) -> None:
        """For the worker, with no call in progress: all that is cached is of the old weights."""
        if adapter == self.applied:
            return
        with self._lock:
            handles = [self.load(adapter)] if adapter else []
            # The bindings annotate a handle as one pointer type, and return it as another.
            array: Any = llama_cpp.llama_adapter_lora_p_ctypes * len(handles)
            self._cache.clear()
            if llama_cpp.llama_set_adapters_lora(
                self._cache.context,
                array(*handles),
                len(handles),
                (ctypes.c_float * 1)(adapter.strength if adapter else 0),
            ):
                raise AjarError(f"llama.cpp could not change adapters ({library.last_error()})")
            self.applied = adapter
            # Without one, the last stays loaded: her calls and a resident's take turns.
            for stale in set(self._handles) - {adapter.sha256} if adapter else ():
                llama_cpp.llama_adapter_lora_free(self._handles.pop(stale))
            # The first decode after a change reads the model's list of adapters, as `load` does.
            self._cache.read([0])
            self._cache.clear()

    def _read(self, adapter: Adapter) -> llama_cpp.llama_adapter_lora_p:
        try:
            with adapter.file.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError as error:
            raise AjarError(f"{adapter.file.name} cannot be read: {error.strerror}") from None
        if digest != adapter.sha256:
            raise AjarError(f"{adapter.file.name} is corrupt: it is not the file that was baked")
        handle: llama_cpp.llama_adapter_lora_p | None
        handle = llama_cpp.llama_adapter_lora_init(self._weights.model, bytes(adapter.file))
        if not handle:
            raise AjarError(
                f"{adapter.file.name} is no adapter for {self._weights.file.name} "
                f"({library.last_error()})"
            )
        return handle
