/* What the compressors' drivers share: 100 kB of text with a skewed vocabulary, and the ending. */
#include <stdio.h>
#include <string.h>

#define SIZE 100000

static char original[SIZE], packed[2 * SIZE], unpacked[SIZE];

static unsigned next(unsigned *state) {
  *state = *state * 1103515245 + 12345;
  return *state >> 16;
}

static void write_sample(void) {
  unsigned text = 1;
  for (int at = 0; at < SIZE;) {
    unsigned vocabulary = 1 + next(&text) % 2000;
    unsigned word = next(&text) % vocabulary;
    for (int left = 2 + word % 8; left > 0 && at < SIZE; left--)
      original[at++] = 'a' + next(&word) % 26;
    if (at < SIZE)
      original[at++] = next(&text) % 12 ? ' ' : '\n';
  }
}

/* Prints the compressed bytes. Returns 0 if they unpacked to the original. */
static int finish(unsigned long packed_size, unsigned long unpacked_size) {
  fwrite(packed, 1, packed_size, stdout);
  return unpacked_size != SIZE || memcmp(original, unpacked, SIZE) != 0;
}
