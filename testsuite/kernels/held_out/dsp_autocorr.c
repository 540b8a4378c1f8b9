/* Windows frames of speech and takes their autocorrelation, as an LPC coder does. */
#include "common.h"

KERNEL void kernel(int64_t *restrict sums, int16_t *restrict work, const int16_t *in, const int16_t *window, int n, int lags)
{
    for (int i = 0; i < n; i++)
        work[i] = (int16_t)((in[i] * window[i] + 16384) >> 15);
    for (int lag = 0; lag < lags; lag++) {
        int64_t sum = 0;
        for (int i = lag; i < n; i++)
            sum += work[i] * work[i - lag];
        sums[lag] = sum;
    }
}

int main(void)
{
    static int16_t in[1600], window[160], work[160];
    static int64_t sums[11];
    FILL(in, (int16_t)(rnd() % 20000 - 10000));
    FILL(window, (int16_t)(i * (159 - i) * 5));
    for (int frame = 0; frame < 10; frame++) {
        kernel(sums, work, in + 160 * frame, window, frame & 1 ? 160 : 40, 11);
        CHECK(sums);
    }
    return result();
}
