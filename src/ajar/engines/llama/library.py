"""Starts llama.cpp and keeps its log off the terminal."""

import ctypes
from collections import deque

import llama_cpp

from ajar.house.text import one_line

_ERROR_LEVEL = 4
_errors: deque[bytes] = deque(maxlen=3)


def _log(level: int, text: bytes, _: ctypes.c_void_p) -> None:
    if level == _ERROR_LEVEL:
        _errors.append(text)


def last_error() -> str:
    """The first of llama.cpp's latest complaints, which names the cause; the rest echo it."""
    cause = _errors[0].decode(errors="replace") if _errors else "llama.cpp gave no reason"
    _errors.clear()
    return one_line(cause, 200)


_callback = llama_cpp.llama_log_callback(_log)  # C holds no reference to it
llama_cpp.llama_log_set(_callback, ctypes.c_void_p(0))
llama_cpp.llama_backend_init()
