// The least that looks like a file with a CUDA runtime and kernels in it.

const char names[] = "cuGetExportTable cudaErrorInsufficientDriver";
extern int puts(const char*);

static int helper(void) { return puts(names); }
int __cudaRegisterFatBinary(void) { return helper(); }
int cudaGetExportTable(void) { return 1; }
int cudaGetDeviceProperties_v2(void) { return 2; }

__asm__(
    ".section .nv_fatbin, \"a\"\n"
    ".balign 8\n"
    "first: .incbin \"none.fatbin\"\n"
    ".section __nv_relfatbin, \"a\"\n"
    ".balign 8\n"
    "second: .incbin \"size.fatbin\"\n"
    ".section .nvFatBinSegment, \"aw\"\n"
    ".balign 8\n"
    ".long 0x466243b1, 1\n"
    ".quad first, 0\n"
    ".long 0x466243b1, 1\n"
    ".quad second, 0\n"
    ".text\n");
