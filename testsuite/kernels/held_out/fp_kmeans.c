/* The assignment step of k-means: the nearest centre to each point, by squared distance. */
#include "common.h"

KERNEL double kernel(int *restrict nearest, const float *points, const float *centres, int n, int k, int dimensions)
{
    double total = 0;
    for (int p = 0; p < n; p++) {
        float best = 1e30f;
        int chosen = 0;
        for (int c = 0; c < k; c++) {
            float sum = 0;
            for (int d = 0; d < dimensions; d++) {
                float gap = points[p * dimensions + d] - centres[c * dimensions + d];
                sum += gap * gap;
            }
            if (sum < best)
                best = sum, chosen = c;
        }
        nearest[p] = chosen;
        total += best;
    }
    return total;
}

int main(void)
{
    static float points[1440], centres[9 * 24];
    static int nearest[120];
    FILL(points, (float)(rnd() % 64));
    FILL(centres, (float)(rnd() % 64));
    note((uint32_t)kernel(nearest, points, centres, 60, 8, 24));
    note((uint32_t)kernel(nearest, points, centres, 120, 9, 5));
    CHECK(nearest);
    return result();
}
