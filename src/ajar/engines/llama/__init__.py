"""llama.cpp in this process, through its C API."""
