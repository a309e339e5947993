// The widest vectors of this processor, and the few operations that differ between widths.
#pragma once
#include <dlfcn.h>
#include <immintrin.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "ggml.h"

#define UNROLLED _Pragma("GCC unroll 16") for
#if defined(__AVX512BW__)
constexpr int LANES = 16;
using Bytes = __m512i;
#define WIDE(name) _mm512_##name
#else
constexpr int LANES = 8;
using Bytes = __m256i;
#define WIDE(name) _mm256_##name
#endif
using Floats = float __attribute__((vector_size(4 * LANES)));
using Ints = int32_t __attribute__((vector_size(4 * LANES)));
using Halves = uint16_t __attribute__((vector_size(2 * LANES)));

template <class T> inline T load(const void *from) {
    T value;
    memcpy(&value, from, sizeof value);
    return value;
}

inline Floats floats(Ints ints) { return WIDE(cvtepi32_ps)((Bytes)ints); }

inline Floats floats(Halves halves) {
#if defined(__AVX512BW__)
    return _mm512_cvtph_ps((__m256i)halves);
#else
    return _mm256_cvtph_ps((__m128i)halves);
#endif
}

// The start of ggml_compute_params, which ggml does not publish.
struct Thread {
    int index, count;
};

// Which of the kernels are in use. Each of the others passes its work on to ggml's own.
enum Kernel { LAYERS = 1, ATTENTION = 2, VOCABULARY = 4 };
extern "C" {
int ajar_kernels = LAYERS | ATTENTION | VOCABULARY;
}

inline void *of_ggml(const char *name) {
    return dlsym(dlopen("libggml-cpu.so.1", RTLD_LAZY | RTLD_NOLOAD), name);
}
#define GGMLS(name) static const auto ggmls = (decltype(&name))of_ggml(#name)
