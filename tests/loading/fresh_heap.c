// Many old programs use what malloc gives without clearing it, and get zeros while the heap is new.

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  size_t dirty = 0;
  for (size_t size = 160 << 10; size >= 5 << 10; size /= 2) {
    const volatile char* block = malloc(size);
    for (size_t i = 0; i < size; ++i) dirty += block[i] != 0;
  }
  printf("%zu bytes are not zero\n", dirty);
  return 0;
}
