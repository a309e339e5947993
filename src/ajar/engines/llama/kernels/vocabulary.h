// Q6_K weights, which score the vocabulary, times the few tokens of a step. ggml unpacks the
// weights again for each token, or for a tile far larger than a step.
#include "vectors.h"

namespace vocabulary {

constexpr int PARTS = 256 / sizeof(Bytes), MOST_TOKENS = 24;

struct Weights {  // 256 inputs of one output, with a scale for each 16
    uint8_t low[128], high[64];
    int8_t scales[16];
    uint16_t scale;
};
struct Token {
    float scale;
    int8_t values[256];
    int16_t sums[16];
};

// One vector's worth of the weights, as 0..63.
inline Bytes unpacked(const Weights &block, int part) {
    const int first = part * sizeof(Bytes), half = first / 128, quarter = first % 128 / 32;
    const Ints low = load<Ints>(block.low + 64 * half + first % 64) >> (quarter / 2 * 4);
#if defined(__AVX512BW__)
    const Ints later = {0, 0, 0, 0, 0, 0, 0, 0, 2, 2, 2, 2, 2, 2, 2, 2};
    const Ints high = (Ints)_mm512_broadcast_i64x4(load<__m256i>(block.high + 32 * half)) >> (later + 2 * quarter);
#else
    const Ints high = load<Ints>(block.high + 32 * half) >> (2 * quarter);
#endif
    return (Bytes)((low & 0x0F0F0F0F) | (high & 0x03030303) << 4);
}

// Their scales, one for each pair.
inline Bytes scales_of(__m256i all, int part) {
#if defined(__AVX512BW__)
    const Ints index = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
    return _mm512_permutexvar_epi16((Bytes)((index + 4 * part) * 0x10001), _mm512_castsi256_si512(all));
#else
    const Ints index = {0, 0, 0, 0, 1, 1, 1, 1};
    const Bytes two = _mm256_permutevar8x32_epi32(all, _mm256_set1_epi32(part));
    return _mm256_shuffle_epi8(two, (Bytes)(index * 0x02020202 + 0x01000100));
#endif
}

inline Floats product(const Bytes *weights, const Bytes *scales, __m256i all, const Token &token) {
    const __m256i offset = _mm256_madd_epi16(all, load<__m256i>(token.sums));
#if defined(__AVX512BW__)
    Ints sum = (Ints)_mm512_zextsi256_si512(offset) * -32;
#else
    Ints sum = (Ints)offset * -32;
#endif
    UNROLLED (int part = 0; part < PARTS; part++) {
        const Bytes pairs = WIDE(maddubs_epi16)(weights[part], load<Bytes>(token.values + part * sizeof(Bytes)));
        sum += (Ints)WIDE(madd_epi16)(pairs, scales[part]);
    }
    return floats(sum) * token.scale;
}

}  // namespace vocabulary

extern "C" bool ggml_compute_forward_mul_mat_tiled(const Thread *thread, ggml_tensor *out) {
    using namespace vocabulary;
    GGMLS(ggml_compute_forward_mul_mat_tiled);
    const ggml_tensor *matrix = out->src[0], *given = out->src[1];
    const int blocks = matrix->ne[0] / 256, count = given->ne[1];
    if (!(ajar_kernels & VOCABULARY) || matrix->type != GGML_TYPE_Q6_K || matrix->extra ||
        given->type != GGML_TYPE_F32 || given->ne[2] * given->ne[3] > 1 || count > MOST_TOKENS)
        return ggmls(thread, out);
    static const auto quantise = (void (*)(const float *, void *, int64_t))of_ggml("quantize_row_q8_K");
    std::vector<Token> tokens(count * blocks);
    for (int t = 0; t < count; t++)
        quantise((const float *)((char *)given->data + t * given->nb[1]), &tokens[t * blocks], matrix->ne[0]);
    const int64_t share = (matrix->ne[1] + thread->count - 1) / thread->count;
    for (int64_t row = share * thread->index; row < std::min(share * (thread->index + 1), matrix->ne[1]); row++) {
        const auto *weights = (const Weights *)((char *)matrix->data + row * matrix->nb[1]);
        Floats totals[MOST_TOKENS];
        std::fill_n(totals, count, Floats{});
        for (int n = 0; n < blocks; n++) {
            UNROLLED (int line = 0; line < 4; line++) _mm_prefetch((const char *)(weights + n + 24) + 64 * line, _MM_HINT_T1);
            const __m256i all = _mm256_cvtepi8_epi16(load<__m128i>(weights[n].scales));
            const float scale = _cvtsh_ss(weights[n].scale);
            Bytes values[PARTS], scales[PARTS];
            UNROLLED (int part = 0; part < PARTS; part++)
                values[part] = unpacked(weights[n], part), scales[part] = scales_of(all, part);
            for (int t = 0; t < count; t++) totals[t] += product(values, scales, all, tokens[t * blocks + n]) * scale;
        }
        for (int t = 0; t < count; t++) {
            float total = 0;
            UNROLLED (int lane = 0; lane < LANES; lane++) total += totals[t][lane];
            ((float *)((char *)out->data + t * out->nb[1]))[row] = total;
        }
    }
    return true;
}
