// The block shapes that the kernels size their shared memory by.
#define BLOCK 256
#define TILE 16
#define TRANSPOSE_TILE 32
#define TRANSPOSE_ROWS 8
#define BINS 256
