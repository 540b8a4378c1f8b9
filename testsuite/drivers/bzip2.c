#include "bzlib.h"
#include "sample.h"
#include <stdlib.h>

void bz_internal_error(int code) { abort(); }

int main(void) {
  unsigned packed_size = sizeof packed, unpacked_size = sizeof unpacked;
  write_sample();
  return BZ2_bzBuffToBuffCompress(packed, &packed_size, original, SIZE, 1, 0, 0) != BZ_OK ||
         BZ2_bzBuffToBuffDecompress(unpacked, &unpacked_size, packed, packed_size, 0, 0) != BZ_OK ||
         finish(packed_size, unpacked_size);
}
