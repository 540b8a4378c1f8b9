/* A bit-sliced block cipher in the manner of Serpent, on two blocks at once. */
#include "common.h"

#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))
#define SUBSTITUTE(a, b, c, d) (a ^= c & d, b ^= a | c, c ^= ~b & d, d ^= a & b, a ^= b | d, c ^= a)
#define DIFFUSE(a, b, c, d)                                                          \
    (a = ROTATE(a, 13), c = ROTATE(c, 3), b = ROTATE(b ^ a ^ c, 1),                  \
     d = ROTATE(d ^ c ^ a << 3, 7), a = ROTATE(a ^ b ^ d, 5), c = ROTATE(c ^ d ^ b << 7, 22))
#define ROUND(a, b, c, d) (a ^= k[0], b ^= k[1], c ^= k[2], d ^= k[3], SUBSTITUTE(a, b, c, d), DIFFUSE(a, b, c, d))

KERNEL void kernel(uint32_t *text, int pairs, const uint32_t *keys, int rounds)
{
    for (; pairs > 0; pairs--, text += 8) {
        uint32_t a = text[0], b = text[1], c = text[2], d = text[3];
        uint32_t e = text[4], f = text[5], g = text[6], h = text[7];
        for (const uint32_t *k = keys; k < keys + 4 * rounds; k += 4)
            ROUND(a, b, c, d), ROUND(e, f, g, h);
        text[0] = a, text[1] = b, text[2] = c, text[3] = d;
        text[4] = e, text[5] = f, text[6] = g, text[7] = h;
    }
}

int main(void)
{
    static uint32_t text[8 * 40], keys[4 * 32];
    FILL(text, rnd() * 40503u);
    FILL(keys, rnd() * 69069u);
    kernel(text, 40, keys, 32);
    CHECK(text);
    return result();
}
