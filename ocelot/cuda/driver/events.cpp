// Events.

#include "ocelot/cuda/driver/api.h"
#include "ocelot/runtime/event.h"
#include "ocelot/runtime/sharing/shared_event.h"
#include "ocelot/runtime/stream.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

extern "C" {

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return driverCall([&] {
    constexpr unsigned kKnown =
        CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS;
    const auto context = usableContext();
    const bool timed = (flags & CU_EVENT_DISABLE_TIMING) == 0;
    require(event && (flags & ~kKnown) == 0 && !(timed && (flags & CU_EVENT_INTERPROCESS)));
    const auto shared = (flags & CU_EVENT_INTERPROCESS) != 0 ? SharedEvent::create() : nullptr;
    store(*event, publish(std::make_shared<Event>(context, timed, shared), context.get()));
  });
}

CUresult cuEventDestroy_v2(CUevent event) {
  return driverCall([&] {
    const auto doomed = objectOf<Event>(event);
    withdraw(*doomed);
    doomed->context().checkUsable();
  });
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  return driverCall([&] {
    require(flags <= CU_EVENT_RECORD_EXTERNAL);
    const auto target = streamOf(stream);
    const auto recorded = objectOf<Event>(event);
    require(&recorded->context() == &target->context(), Status::InvalidHandle);
    target->enqueue(RecordOperation{recorded, flags != 0});
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_DEFAULT);
}

CUresult cuEventQuery(CUevent event) {
  return driverCall(
      [&] { return objectOf<Event>(event)->query() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY; });
}

CUresult cuEventSynchronize(CUevent event) {
  return driverCall([&] { objectOf<Event>(event)->synchronize(); });
}

CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
  return driverCall([&] {
    float& result = deref(milliseconds);
    const auto elapsed = objectOf<Event>(end)->millisecondsSince(*objectOf<Event>(start));
    if (elapsed) {
      result = static_cast<float>(*elapsed);
    }
    return elapsed ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
  });
}

// Older revisions with the same signatures.
CUresult cuEventDestroy(CUevent event) { return cuEventDestroy_v2(event); }
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime_v2(milliseconds, start, end);
}

}  // extern "C"
