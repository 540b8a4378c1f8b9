/* Decodes UTF-8 to UTF-16, with a replacement character for each malformed sequence. */
#include "common.h"

KERNEL int kernel(uint16_t *out, const uint8_t *in, int size)
{
    int count = 0;
    for (int at = 0; at < size;) {
        uint32_t code = in[at++];
        if (code >= 0x80) {
            int more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : code >= 0xc2 ? 1 : 0;
            int valid = more > 0 && code < 0xf5;
            for (code &= 0x3f >> more; valid && more > 0; more--) {
                valid = at < size && (in[at] & 0xc0) == 0x80;
                if (valid)
                    code = code << 6 | (in[at++] & 0x3f);
            }
            if (!valid || (code >= 0xd800 && code < 0xe000))
                code = 0xfffd;
        }
        if (code > 0xffff) {
            out[count++] = (uint16_t)(0xd7c0 + (code >> 10));
            code = 0xdc00 | (code & 0x3ff);
        }
        out[count++] = (uint16_t)code;
    }
    return count;
}

int main(void)
{
    static uint8_t in[9004];
    static uint16_t out[9004];
    int size = 0;
    while (size < 9000) {
        uint32_t kind = rnd() % 20;
        int more = kind < 12 ? 0 : kind < 16 ? 1 : kind < 19 ? 2 : 3;
        in[size++] = (uint8_t)(more ? 0xff80 >> more | (1 + rnd() % 3) : rnd() % 133);
        for (; more > 0; more--)
            in[size++] = (uint8_t)(0x80 | rnd() % 65);
    }
    note((uint32_t)kernel(out, in, size));
    CHECK(out);
    return result();
}
