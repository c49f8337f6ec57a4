#pragma once

#include "ocelot/cuda/runtime/api.h"

/// What CUDA 12's runtime has differently from 13's, compiled against the headers of 12. All else
/// is shared with 13 as compiled code: see renames.txt.

static_assert(CUDART_VERSION / 1000 == 12);

// The header gives these names to their `_v2` forms, but the library exports both.
#undef cudaGetDeviceProperties
#undef cudaStreamGetCaptureInfo

extern "C" cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
                                                cudaStreamCaptureStatus* status,
                                                unsigned long long* id);
