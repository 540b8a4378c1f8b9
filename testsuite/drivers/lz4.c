#include "lz4.h"
#include "lz4hc.h"
#include "sample.h"

static int unpack(int packed_size) {
  memset(unpacked, 0, SIZE);
  return finish(packed_size, LZ4_decompress_safe(packed, unpacked, packed_size, SIZE));
}

int main(void) {
  write_sample();
  return unpack(LZ4_compress_default(original, packed, SIZE, sizeof packed)) ||
         unpack(LZ4_compress_HC(original, packed, SIZE, sizeof packed, LZ4HC_CLEVEL_DEFAULT));
}
