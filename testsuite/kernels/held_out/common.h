/* What the programs of this folder share: input that is the same on every run, and a checksum. */
#include <stddef.h>
#include <stdint.h>

#define KERNEL __attribute__((noinline))
#define COUNT(array) (int)(sizeof array / sizeof *array)
#define FILL(array, value) for (int i = 0; i < COUNT(array); i++) array[i] = (value)
#define CHECK(array) for (int i = 0; i < COUNT(array); i++) note((uint32_t)(int64_t)array[i])

static uint32_t checksum;

static inline uint32_t rnd(void)
{
    static uint32_t state = 20270102u;
    state = state * 1664525u + 1013904223u;
    return state >> 8;
}

static inline void note(uint32_t value) { checksum = checksum * 31 + value + (checksum >> 19); }

static inline int result(void) { return (int)(checksum & 0x7fffffff); }
