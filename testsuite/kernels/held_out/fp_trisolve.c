/* Solves lower triangular systems by forward substitution, row by row. */
#include "common.h"

KERNEL void kernel(double *x, const double *lower, const double *rhs, int n)
{
    for (int i = 0; i < n; i++) {
        double sum = rhs[i];
        for (int j = 0; j < i; j++)
            sum -= lower[i * n + j] * x[j];
        x[i] = sum / lower[i * n + i];
    }
}

int main(void)
{
    static double lower[96 * 96], rhs[96], x[96];
    static volatile int orders[] = {96, 12, 40};
    for (int run = 0; run < 3; run++) {
        /* The solution is made of small integers, so every step is exact. */
        int n = orders[run];
        FILL(x, (double)(rnd() % 19) - 9);
        FILL(lower, 1.0 + rnd() % 7);
        for (int i = 0; i < n; i++) {
            rhs[i] = 0;
            for (int j = 0; j <= i; j++)
                rhs[i] += lower[i * n + j] * x[j];
        }
        FILL(x, 0.0);
        kernel(x, lower, rhs, n);
        CHECK(x);
    }
    return result();
}
