/* Resamples voices by linear interpolation and mixes them into stereo, with saturation. */
#include "common.h"

struct voice { uint32_t position, step; int16_t left, right; };

static inline int16_t saturate(int v) { return (int16_t)(v > 32767 ? 32767 : v < -32768 ? -32768 : v); }

KERNEL void kernel(int16_t *restrict out, int frames, struct voice *voices, int count, const int16_t *wave)
{
    for (struct voice *v = voices; v < voices + count; v++) {
        uint32_t position = v->position;
        for (int i = 0; i < frames; i++, position += v->step) {
            int at = position >> 12 & 1023, fraction = position & 4095;
            int sample = wave[at] + ((wave[at + 1] - wave[at]) * fraction >> 12);
            out[2 * i] = saturate(out[2 * i] + (sample * v->left >> 8));
            out[2 * i + 1] = saturate(out[2 * i + 1] + (sample * v->right >> 8));
        }
        v->position = position;
    }
}

int main(void)
{
    static int16_t wave[1025], out[2 * 256];
    static struct voice voices[6];
    FILL(wave, (int16_t)(rnd() % 30000 - 15000));
    for (int i = 0; i < 6; i++) {
        voices[i].step = 1000 + rnd() % 9000;
        voices[i].left = (int16_t)(rnd() % 256);
        voices[i].right = (int16_t)(255 - voices[i].left);
    }
    kernel(out, 256, voices, 6, wave);
    kernel(out, 32, voices, 6, wave);
    kernel(out, 200, voices, 5, wave);
    CHECK(out);
    return result();
}
