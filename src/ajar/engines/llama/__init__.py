"""llama.cpp in this process, through its C API."""

from ajar.engines.llama import kernels

kernels.install()
