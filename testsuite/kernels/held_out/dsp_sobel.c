/* Sobel gradient magnitude of an 8-bit image, with a count of the pixels above a threshold. */
#include "common.h"

KERNEL int kernel(uint8_t *restrict out, const uint8_t *in, int width, int height, int threshold)
{
    int edges = 0;
    for (int y = 1; y + 1 < height; y++) {
        const uint8_t *up = in + (y - 1) * width, *row = up + width, *down = row + width;
        for (int x = 1; x + 1 < width; x++) {
            int gx = up[x + 1] - up[x - 1] + 2 * (row[x + 1] - row[x - 1]) + down[x + 1] - down[x - 1];
            int gy = down[x - 1] + 2 * down[x] + down[x + 1] - up[x - 1] - 2 * up[x] - up[x + 1];
            int size = (gx < 0 ? -gx : gx) + (gy < 0 ? -gy : gy);
            edges += size > threshold;
            out[y * width + x] = (uint8_t)(size > 255 ? 255 : size);
        }
    }
    return edges;
}

int main(void)
{
    static uint8_t in[80 * 50], out[80 * 50];
    FILL(in, (uint8_t)(i % 80 + rnd() % 60));
    note((uint32_t)kernel(out, in, 80, 50, 120));
    note((uint32_t)kernel(out, in, 14, 90, 90));
    CHECK(out);
    return result();
}
