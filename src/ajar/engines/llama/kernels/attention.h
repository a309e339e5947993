// Attention over a cache that many sequences share. A lane holds one query, so the heads that share
// a key, and the seats that share a prompt, read each key and value once between them.
#include <cmath>

#include "vectors.h"

namespace attention {

constexpr int CELLS = 8, WIDEST = 256;
constexpr uint16_t HIDDEN = 0xFC00;  // minus infinity

inline char *at(const ggml_tensor *tensor, int64_t second, int64_t third) {
    return (char *)tensor->data + second * tensor->nb[1] + third * tensor->nb[2];
}

// e to the power of x, for x <= 0, to one part in a million.
inline Floats exponential(Floats x) {
    const Floats power = WIDE(max_ps)(x, Floats{} - 87.0f) * 1.44269504f;
    const Ints whole = (Ints)WIDE(cvtps_epi32)(power);
    const Floats rest = (power - floats(whole)) * 0.69314718f;
    Floats series = Floats{} + 1.0f;
    UNROLLED (int n = 6; n > 0; n--) series = series * rest * (1.0f / n) + 1.0f;
    return (Floats)(((Ints)series + (whole << 23)) & (x > -87.0f));
}

struct Rows {  // of keys or of values, for the next few cells
    float rows[CELLS][WIDEST];

    Rows(const ggml_tensor *tensor, int head, const int *cells) {
        for (int c = 0; c < CELLS; c++) {
            const char *row = at(tensor, cells[c], head), *later = at(tensor, cells[c + CELLS], head);
            for (int d = 0; d < tensor->ne[0]; d += LANES) {
                _mm_prefetch(later + 2 * d, _MM_HINT_T0);
                WIDE(storeu_ps)(rows[c] + d, floats(load<Halves>(row + 2 * d)));
            }
        }
    }
};

struct Tile {  // as many queries as there are lanes: the heads of one token, then of the next
    const ggml_tensor *out, *q = out->src[0], *k = out->src[1], *v = out->src[2];
    int tokens[LANES], heads[LANES];
    std::vector<int> cells;     // that any of them may see
    std::vector<Floats> masks;  // for each of those

    Tile(const ggml_tensor *out, int first, int group) : out(out) {
        for (int lane = 0; lane < LANES; lane++) {
            const int query = std::min<int>(first + lane, q->ne[1] * q->ne[3] * group - 1);
            tokens[lane] = query / group, heads[lane] = query % group;
        }
        // The batch may be cut into slices, each with a mask over its own list of cells.
        const ggml_tensor *given = out->src[3], *lists = out->src[5];
        const int size = k->ne[1];
        std::vector<uint16_t> seen(size), rows(size * (tokens[LANES - 1] - tokens[0] + 1), HIDDEN);
        for (int token = tokens[0]; token <= tokens[LANES - 1]; token++) {
            const auto *row = (const uint16_t *)of_token(given, token, 0);
            const auto *list = lists ? (const int32_t *)at(lists, token / q->ne[1], 0) : nullptr;
            for (int n = 0; n < (lists ? lists->ne[0] : size); n++)
                if (const int cell = list ? list[n] : n; cell >= 0 && row[n] != HIDDEN)
                    seen[cell] = 1, rows[(token - tokens[0]) * size + cell] = row[n];
        }
        for (size_t cell = 0; cell < seen.size(); cell++)
            if (seen[cell]) cells.push_back(cell);
        masks.assign((cells.size() + CELLS - 1) / CELLS * CELLS, Floats{} - INFINITY);
        for (size_t c = 0; c < cells.size(); c++) {
            Halves mask;
            UNROLLED (int lane = 0; lane < LANES; lane++) mask[lane] = rows[(tokens[lane] - tokens[0]) * size + cells[c]];
            masks[c] = floats(mask);
        }
        cells.resize(masks.size() + CELLS, cells.empty() ? 0 : cells.back());
    }

    char *of_token(const ggml_tensor *tensor, int token, int head) const {
        return at(tensor, token % q->ne[1], head) + token / q->ne[1] % tensor->ne[3] * tensor->nb[3];
    }

    void attend(int head, int group) const {
        const int width = k->ne[0], value_width = v->ne[0];
        const float scale = load<float>(out->op_params);
        Floats queries[WIDEST], sums[WIDEST] = {}, most = Floats{} - 1e30f, total = {};
        for (int lane = 0; lane < LANES; lane++) {
            const auto *query = (const float *)of_token(q, tokens[lane], head * group + heads[lane]);
            for (int d = 0; d < width; d++) queries[d][lane] = query[d] * scale;
        }
        std::vector<Floats> scores = masks;
        for (size_t first = 0; first < scores.size(); first += CELLS) {
            const Rows keys(k, head, &cells[first]);
            Floats score[CELLS] = {};
            for (int d = 0; d < width; d++)
                UNROLLED (int c = 0; c < CELLS; c++) score[c] += queries[d] * keys.rows[c][d];
            UNROLLED (int c = 0; c < CELLS; c++) most = WIDE(max_ps)(most, scores[first + c] += score[c]);
        }
        for (size_t first = 0; first < scores.size(); first += CELLS) {
            const Rows values(v, head, &cells[first]);
            Floats share[CELLS];
            UNROLLED (int c = 0; c < CELLS; c++) total += share[c] = exponential(scores[first + c] - most);
            for (int d = 0; d < value_width; d++) {
                Floats sum = sums[d];
                UNROLLED (int c = 0; c < CELLS; c++) sum += share[c] * values.rows[c][d];
                sums[d] = sum;
            }
        }
        for (int lane = 0; lane < LANES; lane++) {
            auto *row = (float *)at(out, head * group + heads[lane], tokens[lane]);
            const float share = total[lane] > 0 ? 1 / total[lane] : 0;
            for (int d = 0; d < value_width; d++) row[d] = sums[d][lane] * share;
        }
    }
};

// No sinks, bias or cap, one mask for all heads, and a cache of half floats.
bool is_plain(const ggml_tensor *out) {
    const ggml_tensor *q = out->src[0], *k = out->src[1], *v = out->src[2], *mask = out->src[3];
    for (const ggml_tensor *kept : {k, v})
        if (kept->type != GGML_TYPE_F16 || kept->ne[0] % LANES || kept->ne[0] > WIDEST) return false;
    return q->type == GGML_TYPE_F32 && k->ne[3] == 1 && k->ne[2] == v->ne[2] && mask &&
           mask->ne[2] == 1 && !out->src[4] && !out->op_params[1] && !out->op_params[2];
}

}  // namespace attention

extern "C" void ggml_compute_forward_flash_attn_ext(const Thread *thread, ggml_tensor *out) {
    using namespace attention;
    GGMLS(ggml_compute_forward_flash_attn_ext);
    if (!(ajar_kernels & ATTENTION) || !is_plain(out)) return ggmls(thread, out);
    const int heads = out->src[1]->ne[2], group = out->src[0]->ne[2] / heads;
    const int tiles = (out->ne[2] * out->ne[3] * group + LANES - 1) / LANES;
    // Threads take whole tiles in turn if there are enough, and else each takes some heads.
    const int shares = tiles >= 4 * thread->count ? 1 : std::min(heads, thread->count);
    for (int work = thread->index; work < tiles * shares; work += thread->count) {
        const Tile tile(out, work / shares * LANES, group);
        for (int head = work % shares; head < heads; head += shares) tile.attend(head, group);
    }
}
