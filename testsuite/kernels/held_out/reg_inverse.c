/* The adjugate and determinant of 4x4 matrices, from twelve 2x2 minors. */
#include "common.h"

KERNEL void kernel(double *restrict out, const double *m, int n)
{
    for (; n > 0; n--, m += 16, out += 17) {
        double s0 = m[0] * m[5] - m[4] * m[1], s1 = m[0] * m[6] - m[4] * m[2];
        double s2 = m[0] * m[7] - m[4] * m[3], s3 = m[1] * m[6] - m[5] * m[2];
        double s4 = m[1] * m[7] - m[5] * m[3], s5 = m[2] * m[7] - m[6] * m[3];
        double c0 = m[8] * m[13] - m[12] * m[9], c1 = m[8] * m[14] - m[12] * m[10];
        double c2 = m[8] * m[15] - m[12] * m[11], c3 = m[9] * m[14] - m[13] * m[10];
        double c4 = m[9] * m[15] - m[13] * m[11], c5 = m[10] * m[15] - m[14] * m[11];
        out[0] = m[5] * c5 - m[6] * c4 + m[7] * c3, out[1] = m[2] * c4 - m[1] * c5 - m[3] * c3;
        out[2] = m[13] * s5 - m[14] * s4 + m[15] * s3, out[3] = m[10] * s4 - m[9] * s5 - m[11] * s3;
        out[4] = m[6] * c2 - m[4] * c5 - m[7] * c1, out[5] = m[0] * c5 - m[2] * c2 + m[3] * c1;
        out[6] = m[14] * s2 - m[12] * s5 - m[15] * s1, out[7] = m[8] * s5 - m[10] * s2 + m[11] * s1;
        out[8] = m[4] * c4 - m[5] * c2 + m[7] * c0, out[9] = m[1] * c2 - m[0] * c4 - m[3] * c0;
        out[10] = m[12] * s4 - m[13] * s2 + m[15] * s0, out[11] = m[9] * s2 - m[8] * s4 - m[11] * s0;
        out[12] = m[5] * c1 - m[4] * c3 - m[6] * c0, out[13] = m[0] * c3 - m[1] * c1 + m[2] * c0;
        out[14] = m[13] * s1 - m[12] * s3 - m[14] * s0, out[15] = m[8] * s3 - m[9] * s1 + m[10] * s0;
        out[16] = s0 * c5 - s1 * c4 + s2 * c3 + s3 * c2 - s4 * c1 + s5 * c0;
    }
}

int main(void)
{
    static double matrices[16 * 200], out[17 * 200];
    FILL(matrices, (double)(rnd() % 41) - 20);
    kernel(out, matrices, 200);
    kernel(out, matrices + 16, 3);
    CHECK(out);
    return result();
}
