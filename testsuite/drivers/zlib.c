#include "sample.h"
#include "zlib.h"

int main(void) {
  uLongf packed_size = sizeof packed, unpacked_size = sizeof unpacked;
  write_sample();
  return compress((Bytef *)packed, &packed_size, (Bytef *)original, SIZE) != Z_OK ||
         uncompress((Bytef *)unpacked, &unpacked_size, (Bytef *)packed, packed_size) != Z_OK ||
         finish(packed_size, unpacked_size);
}
