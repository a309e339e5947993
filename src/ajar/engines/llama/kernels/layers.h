// Q4_0 weights times Q8_0 activations, as ggml lays both out. The sums are ggml's, bit for bit.
// A lane holds one output. Weights are unpacked once for up to 12 tokens, and are taken as 0..15,
// since the processor multiplies unsigned bytes by signed ones; `Extra` takes the 8 off again.
#include "vectors.h"

namespace layers {

struct Weights {  // 32 inputs of 8 outputs
    uint16_t scales[8];
    uint8_t nibbles[128];
};
struct Tokens {  // 32 inputs of 4 tokens, in runs of 8
    uint16_t scales[4];
    int8_t values[128];
};
struct Extra {
    int32_t offsets[4];
    float scales[4];
};

// The even and the odd groups of four bytes, so that each lane has its own output's.
inline void split(const Weights *a, const Weights *b, int half, Ints &even, Ints &odd) {
#if defined(__AVX512BW__)
    const Ints index = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    const auto p = load<Bytes>(a->nibbles + 64 * half), q = load<Bytes>(b->nibbles + 64 * half);
    even = (Ints)_mm512_permutex2var_epi32(p, (Bytes)index, q);
    odd = (Ints)_mm512_permutex2var_epi32(p, (Bytes)(index + 1), q);
#else
    const auto p = load<Floats>(a->nibbles + 64 * half), q = load<Floats>(a->nibbles + 64 * half + 32);
    even = (Ints)_mm256_permute4x64_epi64((Bytes)_mm256_shuffle_ps(p, q, 0x88), 0xD8);
    odd = (Ints)_mm256_permute4x64_epi64((Bytes)_mm256_shuffle_ps(p, q, 0xDD), 0xD8);
#endif
}

inline Floats scales_of(const Weights *a, const Weights *b) {
#if defined(__AVX512BW__)
    return floats((Halves)_mm256_loadu2_m128i((const __m128i *)b, (const __m128i *)a));
#else
    return floats(load<Halves>(a));
#endif
}

template <int COUNT> inline void multiply(const Ints *w, const Tokens &tokens, Ints *sums) {
    const auto four = [&](int run, int token) {
        const int at = (run >> 2) * 32 + (run & 1) * 4 + (run >> 1 & 1) * 64 + token * 8;
        return (const int32_t *)(tokens.values + at);
    };
#if defined(__AVX512VNNI__)
    UNROLLED (int run = 0; run < 8; run++) UNROLLED (int t = 0; t < COUNT; t++)
        // GCC would load each of these apart, and run out of registers.
        asm("vpdpbusd %2%{1to16%}, %1, %0" : "+v"(sums[t]) : "v"(w[run]), "m"(*four(run, t)));
#else
    UNROLLED (int t = 0; t < COUNT; t++) {
        Bytes pairs = {};  // 16 products of at most 15 * 127 fit in 16 bits
        UNROLLED (int run = 0; run < 8; run++) {
            const auto values = WIDE(set1_epi32)(*four(run, t));
            pairs = WIDE(add_epi16)(pairs, WIDE(maddubs_epi16)((Bytes)w[run], values));
        }
        sums[t] += (Ints)WIDE(madd_epi16)(pairs, WIDE(set1_epi16)(1));
    }
#endif
}

template <int GROUPS, int COUNT>
void tile(int blocks, const Weights *a, int outputs, const Tokens *tokens, const Extra *extras,
          float *to, size_t stride) {
    const Weights *b = outputs > 8 ? a + blocks : a;
    Floats totals[GROUPS * COUNT] = {};
    for (int n = 0; n < blocks; n++) {
        UNROLLED (int line = 0; line < 3; line++) for (const Weights *next : {a, b})
            _mm_prefetch((const char *)(next + n + LANES / 8 * blocks) + 64 * line, _MM_HINT_T1);
        Ints w[8];
        UNROLLED (int half = 0; half < 2; half++) {
            Ints *four = w + 4 * half;
            split(a + n, b + n, half, four[0], four[1]);
            four[2] = four[0] >> 4, four[3] = four[1] >> 4;
            UNROLLED (int k = 0; k < 4; k++) four[k] = (four[k] & 0x0F0F0F0F) ^ 0x08080808;
        }
        const Floats scales = scales_of(a + n, b + n);
        UNROLLED (int g = 0; g < GROUPS; g++) {
            const Extra &extra = extras[g * blocks + n];
            Ints sums[COUNT];
            UNROLLED (int t = 0; t < COUNT; t++) sums[t] = Ints{} + extra.offsets[t];
            multiply<COUNT>(w, tokens[g * blocks + n], sums);
            UNROLLED (int t = 0; t < COUNT; t++) {
                Floats &total = totals[g * COUNT + t];
                total = WIDE(fmadd_ps)(floats(sums[t]), scales * extra.scales[t], total);
            }
        }
    }
    UNROLLED (int t = 0; t < GROUPS * COUNT; t++) {
        const Floats total = totals[t];
        memcpy(to + t * stride, &total, outputs >= LANES ? sizeof total : 8 * sizeof(float));
    }
}

const Extra *extras_of(const Tokens *tokens, int count) {
    static thread_local std::vector<Extra> kept;
    kept.resize(count);
    Extra *extras = kept.data();
    for (int n = 0; n < count; n++) {
        __m256i sums = {};
        for (int run = 0; run < 4; run++)
            sums = _mm256_add_epi16(sums, _mm256_maddubs_epi16(
                _mm256_set1_epi8(8), load<__m256i>(tokens[n].values + 32 * run)));
        sums = _mm256_madd_epi16(sums, _mm256_set1_epi16(-1));
        _mm_storeu_si128((__m128i *)extras[n].offsets,
                         _mm_hadd_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1)));
        _mm_storeu_ps(extras[n].scales, _mm_cvtph_ps(_mm_loadl_epi64((const __m128i *)(tokens + n))));
    }
    return extras;
}

}  // namespace layers

extern "C" void ggml_gemm_q4_0_8x8_q8_0(int inputs, float *to, size_t stride, const void *weights,
                                        const void *values, int count, int outputs) {
    using namespace layers;
    GGMLS(ggml_gemm_q4_0_8x8_q8_0);
    if (!(ajar_kernels & LAYERS)) return ggmls(inputs, to, stride, weights, values, count, outputs);
    const int blocks = inputs / 32, groups = count / 4;
    const int cached = std::max(1000 / blocks, 1) * 3;  // groups whose tokens fit the second cache
    const auto *tokens = (const Tokens *)values;
    const Extra *extras = extras_of(tokens, groups * blocks);
    for (int first = 0; first < groups; first += cached)
        for (int output = 0; output < outputs; output += LANES)
            for (int g = first, end = std::min(groups, first + cached); g < end; g += 3)
                (end - g >= 3 ? tile<3, 4> : end - g == 2 ? tile<2, 4> : tile<1, 4>)(
                    blocks, (const Weights *)weights + output / 8 * blocks, outputs - output,
                    tokens + g * blocks, extras + g * blocks, to + 4 * g * stride + output, stride);
}

extern "C" void ggml_gemv_q4_0_8x8_q8_0(int inputs, float *to, size_t stride, const void *weights,
                                        const void *values, int count, int outputs) {
    using namespace layers;
    GGMLS(ggml_gemv_q4_0_8x8_q8_0);
    if (!(ajar_kernels & LAYERS)) return ggmls(inputs, to, stride, weights, values, count, outputs);
    const int blocks = inputs / 32;
    std::vector<Tokens> tokens(blocks);  // as the first of four
    for (int n = 0; n < blocks; n++) {
        const char *block = (const char *)values + 34 * n;
        memcpy(tokens[n].scales, block, 2);
        for (int run = 0; run < 4; run++) memcpy(tokens[n].values + 32 * run, block + 2 + 8 * run, 8);
    }
    const Extra *extras = extras_of(tokens.data(), blocks);
    for (int output = 0; output < outputs; output += LANES)
        tile<1, 1>(blocks, (const Weights *)weights + output / 8 * blocks, outputs - output,
                   tokens.data(), extras, to + output, stride);
}
