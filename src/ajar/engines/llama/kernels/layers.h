// Q4_0 weights times Q8_0 activations, as ggml lays both out. The sums are ggml's, bit for bit.
// A lane holds one output. Weights are unpacked once for all tokens, and are taken as 0..15,
// since the processor multiplies unsigned bytes by signed ones; an offset takes the 8 off again.
#include "vectors.h"

namespace layers {

constexpr int GROUPS = 24;  // of four tokens, whose totals must stay in the first cache

struct Weights {  // 32 inputs of 8 outputs
    uint16_t scales[8];
    uint8_t nibbles[128];
};
struct Tokens {  // 32 inputs of 4 tokens, in runs of 8
    uint16_t scales[4];
    int8_t values[128];
};
struct Four {  // the same, as the kernel reads them
    int32_t values[32];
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

// A plain load on AMD's processors, where the broadcast of an integer takes a vector unit too.
inline Bytes spread(const int32_t &four) {
    Bytes all;
    asm("vbroadcastss %1, %0" : "=v"(all) : "m"(four));
    return all;
}

template <int COUNT> inline void multiply(const Ints w[][8], const Four &four, Ints sums[][2]) {
    UNROLLED (int run = 0; run < 8; run++) UNROLLED (int t = 0; t < COUNT; t++) {
        const Bytes values = spread(four.values[run / 4 * 8 + (run & 1) + (run & 2) * 8 + t * 2]);
        UNROLLED (int h = 0; h < 2; h++) {
            Ints &sum = sums[t][h];
#if defined(__AVX512VNNI__)
            sum = (Ints)WIDE(dpbusd_epi32)(run ? (Bytes)sum : Bytes{}, (Bytes)w[h][run], values);
#else
            // 16 products of at most 15 * 127 fit in 16 bits.
            const Bytes pairs = WIDE(maddubs_epi16)((Bytes)w[h][run], values);
            sum = (Ints)(run ? WIDE(add_epi16)((Bytes)sum, pairs) : pairs);
            if (run == 7) sum = (Ints)WIDE(madd_epi16)((Bytes)sum, WIDE(set1_epi16)(1));
            asm("" : "+v"(sum));  // or GCC reorders the sums, and runs out of registers
#endif
        }
    }
}

// Two vectors of outputs at once, which halves the loads of the tokens.
template <int COUNT>
void rows(int blocks, const Weights *weights, int outputs, const Four *fours, int groups,
          float *to, size_t stride) {
    Floats totals[GROUPS * COUNT][2];
    memset(totals, 0, groups * COUNT * sizeof *totals);
    const Weights *eights[4];  // past the last output, the first ones stand in
    for (int k = 0; k < 4; k++) eights[k] = weights + (8 * k < outputs ? k : 0) * blocks;
    for (int n = 0; n < blocks; n++) {
        Ints w[2][8];
        Floats scales[2];
        UNROLLED (int h = 0; h < 2; h++) {
            const Weights *a = eights[h * LANES / 8] + n, *b = eights[h * LANES / 8 + 1] + n;
            UNROLLED (int line = 0; line < 3; line++) UNROLLED (int k = 0; k < LANES / 8; k++)
                _mm_prefetch((const char *)((k ? b : a) + LANES / 4 * blocks) + 64 * line, _MM_HINT_T1);
            UNROLLED (int half = 0; half < 2; half++) {
                Ints *four = w[h] + 4 * half;
                split(a, b, half, four[0], four[1]);
                UNROLLED (int k = 0; k < 2; k++) {
                    const Ints both = four[k] ^ (int)0x88888888;
                    four[k] = both & 0x0F0F0F0F, four[k + 2] = both >> 4 & 0x0F0F0F0F;
                }
            }
            scales[h] = scales_of(a, b);
        }
        for (int g = 0; g < (COUNT == 1 ? 1 : groups); g++) {
            const Four &four = *fours++;
            Ints sums[COUNT][2];
            multiply<COUNT>(w, four, sums);
            UNROLLED (int t = 0; t < COUNT; t++) {
                const Ints offset = (Ints)spread(four.offsets[t]);
                UNROLLED (int h = 0; h < 2; h++) {
                    Floats &total = totals[g * COUNT + t][h];
                    total = WIDE(fmadd_ps)(floats(sums[t][h] + offset), scales[h] * four.scales[t], total);
                }
            }
        }
    }
    for (int t = 0; t < groups * COUNT; t++)
        memcpy(to + t * stride, totals[t], std::min(outputs, 2 * LANES) * sizeof(float));
}

template <int COUNT>
void product(int blocks, const Weights *weights, int outputs, const Tokens *tokens, int groups,
             float *to, size_t stride) {
    static thread_local std::vector<Four> kept;
    kept.resize(std::max(kept.size(), size_t(groups * blocks)));
    Four *four = kept.data();
    for (int n = 0; n < blocks; n++) for (int g = 0; g < groups; g++, four++) {
        const Tokens &given = tokens[g * blocks + n];
        memcpy(four->values, given.values, sizeof given.values);
        __m256i sums = {};
        for (int run = 0; run < 4; run++)
            sums = _mm256_add_epi16(sums, _mm256_maddubs_epi16(
                _mm256_set1_epi8(8), load<__m256i>(given.values + 32 * run)));
        sums = _mm256_madd_epi16(sums, _mm256_set1_epi16(-1));
        _mm_storeu_si128((__m128i *)four->offsets,
                         _mm_hadd_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1)));
        _mm_storeu_ps(four->scales, _mm_cvtph_ps(_mm_loadl_epi64((const __m128i *)&given)));
    }
    for (int output = 0; output < outputs; output += 2 * LANES)
        rows<COUNT>(blocks, weights + output / 8 * blocks, outputs - output, kept.data(), groups,
                    to + output, stride);
}

}  // namespace layers

extern "C" void ggml_gemm_q4_0_8x8_q8_0(int inputs, float *to, size_t stride, const void *weights,
                                        const void *values, int count, int outputs) {
    using namespace layers;
    GGMLS(ggml_gemm_q4_0_8x8_q8_0);
    if (!(ajar_kernels & LAYERS)) return ggmls(inputs, to, stride, weights, values, count, outputs);
    const int blocks = inputs / 32, groups = count / 4;
    for (int g = 0; g < groups; g += GROUPS)
        product<4>(blocks, (const Weights *)weights, outputs, (const Tokens *)values + g * blocks,
                   std::min(GROUPS, groups - g), to + 4 * g * stride, stride);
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
    product<1>(blocks, (const Weights *)weights, outputs, tokens.data(), 1, to, stride);
}
