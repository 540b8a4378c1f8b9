/* A keyed hash in the manner of SipHash: four lanes, two rounds a word and four at the end. */
#include "common.h"

#define ROTATE(x, n) ((x) << (n) | (x) >> (64 - (n)))
#define HALF(a, b, c, d, s, t) (a += b, c += d, b = ROTATE(b, s) ^ a, d = ROTATE(d, t) ^ c, a = ROTATE(a, 32))
#define ROUND (HALF(v0, v1, v2, v3, 13, 16), HALF(v2, v1, v0, v3, 17, 21))

KERNEL void kernel(uint64_t *hashes, const uint64_t *words, const uint8_t *lengths, int messages, const uint64_t *key)
{
    for (int m = 0; m < messages; m++) {
        uint64_t v0 = key[0] ^ 0x0123456789abcdef, v1 = key[1] ^ 0x1133557799bbddff;
        uint64_t v2 = key[0] ^ 0x0f1e2d3c4b5a6978, v3 = key[1] ^ 0x7766554433221100;
        for (int i = 0; i < lengths[m]; i++, words++)
            v3 ^= *words, ROUND, ROUND, v0 ^= *words;
        v2 ^= 255, ROUND, ROUND, ROUND, ROUND;
        hashes[m] = v0 ^ v1 ^ v2 ^ v3;
    }
}

int main(void)
{
    static uint64_t words[2400], hashes[150], key[2] = {5, 77};
    static uint8_t lengths[150];
    FILL(words, rnd() * 0x9e3779b97f4a7c15);
    FILL(lengths, (uint8_t)(rnd() % 16));
    kernel(hashes, words, lengths, 150, key);
    CHECK(hashes);
    return result();
}
