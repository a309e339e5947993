// Prints what all threads together can do in a second: 8-bit products summed in registers, and
// bytes read from memory.
#include <immintrin.h>
#include <omp.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#if defined(__AVX512VNNI__)
using Bytes = __m512i;
#define PRODUCT "vpdpbusd %%zmm14, %%zmm15, %%zmm\\n"
#else
using Bytes = __m256i;
#define PRODUCT "vpmaddubsw %%ymm14, %%ymm15, %%ymm13; vpaddw %%ymm13, %%ymm\\n, %%ymm\\n"
#endif

template <class Work> double best_rate(double each, Work work) {
    double best = 0;
    for (int round = 0; round < 5; round++) {
        const double began = omp_get_wtime();
#pragma omp parallel
        work();
        best = std::max(best, each * omp_get_max_threads() / (omp_get_wtime() - began));
    }
    return best;
}

int main() {
    constexpr long TIMES = 30'000'000, SUMS = 10, VECTORS = (1 << 29) / sizeof(Bytes);
    const double products = best_rate(TIMES * SUMS * sizeof(Bytes), [] {
        for (long n = 0; n < TIMES; n++)
            asm volatile(".irp n,0,1,2,3,4,5,6,7,8,9\n" PRODUCT "\n.endr" ::: "xmm0", "xmm1", "xmm2",
                         "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm13");
    });
    const std::vector<Bytes> memory(VECTORS * omp_get_max_threads());
    const double bytes = best_rate(VECTORS * sizeof(Bytes), [&] {
        const Bytes *mine = &memory[VECTORS * omp_get_thread_num()];
        Bytes sum = {};
        for (long n = 0; n < VECTORS / 4; n++)  // one stream alone leaves the bus idle at times
            for (int stream = 0; stream < 4; stream++) sum += mine[stream * VECTORS / 4 + n];
        asm volatile("" : : "v"(sum));
    });
    printf("%f %f\n", products, bytes);
}
