// Streams, host functions and stream memory operations.

#include <bit>
#include <cstring>
#include "ocelot/cuda/driver/api.h"
#include "ocelot/runtime/event.h"
#include "ocelot/runtime/stream.h"
#include "ocelot/runtime/transfers.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

using ocelot::executive::FillCommand;
using ocelot::executive::WaitValueCommand;

WaitValueCommand ocelot::cuda::makeWordWait(CUdeviceptr address, uint64_t value, unsigned bytes,
                                            unsigned flags) {
  require(flags <= CU_STREAM_WAIT_VALUE_NOR && address % bytes == 0);
  return {locate({.base = address, .mustBeKnown = true}, {bytes}, false), value, bytes,
          static_cast<WaitValueCommand::Test>(flags)};
}

FillCommand ocelot::cuda::makeWordWrite(CUdeviceptr address, uint64_t value, unsigned bytes,
                                        unsigned flags) {
  require(flags <= CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER);
  return makeFill({address}, {bytes}, value, bytes);
}

namespace {

void checkStreamAttribute(CUstreamAttrID attribute) {
  require(attribute == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW ||
          attribute == CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY ||
          attribute == CU_LAUNCH_ATTRIBUTE_PRIORITY ||
          attribute == CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP ||
          attribute == CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN);
}

template <typename Word>
CUresult waitForValue(CUstream stream, CUdeviceptr address, Word value, unsigned flags) {
  return driverCall([&] {
    const auto target = streamOf(stream);
    target->enqueue(makeWordWait(address, value, sizeof value, flags));
  });
}

template <typename Word>
CUresult writeValue(CUstream stream, CUdeviceptr address, Word value, unsigned flags) {
  return driverCall([&] {
    const auto target = streamOf(stream);
    target->enqueue(makeWordWrite(address, value, sizeof value, flags));
  });
}

CUresult enqueueMemoryOperation(CUstream stream, const CUstreamBatchMemOpParams& operation) {
  const auto& wait = operation.waitValue;
  const auto& write = operation.writeValue;
  switch (operation.operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
      return waitForValue(stream, wait.address, wait.value, wait.flags);
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
      return waitForValue(stream, wait.address, wait.value64, wait.flags);
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
      return writeValue(stream, write.address, write.value, write.flags);
    case CU_STREAM_MEM_OP_WRITE_VALUE_64:
      return writeValue(stream, write.address, write.value64, write.flags);
    case CU_STREAM_MEM_OP_BARRIER:
      // There is one between any two commands.
      return CUDA_SUCCESS;
    default:
      return CUDA_ERROR_INVALID_VALUE;
  }
}

}  // namespace

extern "C" {

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return driverCall([&] {
    const auto context = usableContext();
    require(stream && flags <= CU_STREAM_NON_BLOCKING);
    store(*stream, context->createStream(flags == CU_STREAM_DEFAULT, priority)->handle());
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return cuStreamCreateWithPriority(stream, flags, 0);
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  return driverCall([&] {
    const auto doomed = objectOf<Stream>(stream);
    doomed->context().destroyStream(*doomed);
    doomed->context().checkUsable();
  });
}

CUresult cuStreamDestroy(CUstream stream) { return cuStreamDestroy_v2(stream); }

CUresult cuStreamQuery(CUstream stream) {
  return driverCall(
      [&] { return streamOf(stream)->query() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY; });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return driverCall([&] { streamOf(stream)->synchronize(); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return driverCall([&] {
    require(flags <= CU_EVENT_WAIT_EXTERNAL);
    streamOf(stream)->enqueue(WaitOperation{objectOf<Event>(event), flags != 0});
  });
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* data,
                             unsigned flags) {
  return driverCall([&] {
    require(callback && flags == 0);
    streamOf(stream)->enqueueHostFunction(
        [=](Status status) { callback(stream, static_cast<CUresult>(status), data); });
  });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  return driverCall([&] {
    require(function != nullptr);
    streamOf(stream)->enqueue(CallOperation{function, data});
  });
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return driverCall([&] {
    const bool blocking = streamOf(stream)->kind() != Stream::Kind::NonBlocking;
    deref(flags) = blocking ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING;
  });
}

CUresult cuStreamGetPriority(CUstream stream, int* priority) {
  return driverCall([&] { deref(priority) = streamOf(stream)->priority(); });
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return driverCall([&] { deref(id) = streamOf(stream)->handle(); });
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice* device) {
  return driverCall([&] { deref(device) = streamOf(stream)->context().visibleDevice().ordinal(); });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return driverCall([&] { store(deref(context), streamOf(stream)->context().handle()); });
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* context, CUgreenCtx* green) {
  if (green) {
    *green = nullptr;
  }
  return cuStreamGetCtx(stream, context);
}

CUresult cuStreamSetAttribute(CUstream stream, CUstreamAttrID attribute,
                              const CUstreamAttrValue* value) {
  return driverCall([&] {
    checkStreamAttribute(attribute);
    streamOf(stream)->setHints(
        {{attribute, std::bit_cast<Stream::Hints::mapped_type>(deref(value))}});
  });
}

CUresult cuStreamGetAttribute(CUstream stream, CUstreamAttrID attribute, CUstreamAttrValue* value) {
  return driverCall([&] {
    checkStreamAttribute(attribute);
    const auto source = streamOf(stream);
    Stream::Hints hints = source->hints();
    const bool set = hints.contains(attribute);
    std::memcpy(&deref(value), hints[attribute].data(), sizeof *value);
    if (!set && attribute == CU_LAUNCH_ATTRIBUTE_PRIORITY) {
      value->priority = source->priority();
    } else if (!set && attribute == CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY) {
      value->syncPolicy = CU_SYNC_POLICY_AUTO;
    }
  });
}

CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  return driverCall([&] { streamOf(to)->setHints(streamOf(from)->hints()); });
}

CUresult cuStreamBatchMemOp_v2(CUstream stream, unsigned count,
                               CUstreamBatchMemOpParams* operations, unsigned flags) {
  return driverCall([&] {
    require(operations && flags == 0);
    for (unsigned i = 0; i < count; ++i) {
      check(enqueueMemoryOperation(stream, operations[i]));
    }
  });
}

CUresult cuStreamBatchMemOp(CUstream stream, unsigned count, CUstreamBatchMemOpParams* operations,
                            unsigned flags) {
  return cuStreamBatchMemOp_v2(stream, count, operations, flags);
}

#define OCELOT_DEFINE_VALUE_OPERATIONS(suffix, Word)                               \
  CUresult cuStreamWaitValue##suffix(CUstream stream, CUdeviceptr at, Word value,  \
                                     unsigned flags) {                             \
    return waitForValue(stream, at, value, flags);                                 \
  }                                                                                \
  CUresult cuStreamWriteValue##suffix(CUstream stream, CUdeviceptr at, Word value, \
                                      unsigned flags) {                            \
    return writeValue(stream, at, value, flags);                                   \
  }

OCELOT_DEFINE_VALUE_OPERATIONS(32, cuuint32_t)
OCELOT_DEFINE_VALUE_OPERATIONS(32_v2, cuuint32_t)
OCELOT_DEFINE_VALUE_OPERATIONS(64, cuuint64_t)
OCELOT_DEFINE_VALUE_OPERATIONS(64_v2, cuuint64_t)

}  // extern "C"
