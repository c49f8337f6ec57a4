// NVTX is a header-only library that hands its calls to the tool that NVTX_INJECTION64_PATH names.
// This one adds them to the timeline.

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <boost/locale/encoding_utf.hpp>
#include <mutex>
#include <set>
#include <string>

#include "hydrazine/log.h"
#include "ocelot/runtime/tracing.h"
#include "trace-generators/live/timeline.h"

namespace ocelot::cuda {
namespace {

using Attributes = const nvtxEventAttributes_t*;
using Domain = nvtxDomainHandle_t;

generators::Timeline* timeline = nullptr;

std::string utf8Of(const char* text) { return text ? text : ""; }
std::string utf8Of(const wchar_t* text) {
  return text ? boost::locale::conv::utf_to_utf<char>(text) : "";
}

/// The handle of a domain or a registered string is the address of its text, which is kept for
/// good.
template <typename Handle, typename Letter>
Handle handleFor(const Letter* text) {
  static std::mutex mutex;
  static auto& texts = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  return reinterpret_cast<Handle>(const_cast<char*>(texts.insert(utf8Of(text)).first->c_str()));
}

std::string textBehind(const void* handle) { return utf8Of(static_cast<const char*>(handle)); }

std::string utf8Of(Attributes attributes) {
  switch (attributes ? attributes->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return utf8Of(attributes->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
      return utf8Of(attributes->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return textBehind(attributes->message.registered);
    default:
      return {};
  }
}

template <typename Message>
void mark(Domain domain, Message message) {
  timeline->mark(textBehind(domain), utf8Of(message));
}

template <typename Message>
int push(Domain domain, Message message) {
  return timeline->pushRange(textBehind(domain), utf8Of(message));
}

int pop(Domain domain) { return timeline->popRange(textBehind(domain)); }

template <typename Message>
nvtxRangeId_t start(Domain /*domain*/, Message message) {
  return timeline->startRange(utf8Of(message));
}

void end(Domain /*domain*/, nvtxRangeId_t id) { timeline->endRange(id); }

/// The same function without its first parameter, for the default domain.
template <auto kFunction, typename... Parameters>
auto plain(Parameters... parameters) {
  return kFunction(nullptr, parameters...);
}

template <typename Letter>
void nameThread(uint32_t thread, const Letter* name) {
  timeline->nameThread(thread, utf8Of(name));
}

template <typename Letter>
nvtxStringHandle_t registerString(nvtxDomainHandle_t /*domain*/, const Letter* text) {
  return handleFor<nvtxStringHandle_t>(text);
}

/// The slots of one of NVTX's modules. Those that stay empty do nothing.
class Slots {
 public:
  Slots(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &table_, &size_) == 0) size_ = 0;
  }

  template <typename Function>
  void fill(unsigned id, Function function) const {
    if (id < size_ && table_[id]) *table_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  }

 private:
  NvtxFunctionTable table_ = nullptr;
  unsigned size_ = 0;
};

void fillCore(const Slots& slots) {
  slots.fill<nvtxMarkEx_impl_fntype>(NVTX_CBID_CORE_MarkEx, plain<mark<Attributes>>);
  slots.fill<nvtxMarkA_impl_fntype>(NVTX_CBID_CORE_MarkA, plain<mark<const char*>>);
  slots.fill<nvtxMarkW_impl_fntype>(NVTX_CBID_CORE_MarkW, plain<mark<const wchar_t*>>);
  slots.fill<nvtxRangeStartEx_impl_fntype>(NVTX_CBID_CORE_RangeStartEx, plain<start<Attributes>>);
  slots.fill<nvtxRangeStartA_impl_fntype>(NVTX_CBID_CORE_RangeStartA, plain<start<const char*>>);
  slots.fill<nvtxRangeStartW_impl_fntype>(NVTX_CBID_CORE_RangeStartW, plain<start<const wchar_t*>>);
  slots.fill<nvtxRangeEnd_impl_fntype>(NVTX_CBID_CORE_RangeEnd, plain<end>);
  slots.fill<nvtxRangePushEx_impl_fntype>(NVTX_CBID_CORE_RangePushEx, plain<push<Attributes>>);
  slots.fill<nvtxRangePushA_impl_fntype>(NVTX_CBID_CORE_RangePushA, plain<push<const char*>>);
  slots.fill<nvtxRangePushW_impl_fntype>(NVTX_CBID_CORE_RangePushW, plain<push<const wchar_t*>>);
  slots.fill<nvtxRangePop_impl_fntype>(NVTX_CBID_CORE_RangePop, plain<pop>);
  slots.fill(NVTX_CBID_CORE_NameOsThreadA, nameThread<char>);
  slots.fill(NVTX_CBID_CORE_NameOsThreadW, nameThread<wchar_t>);
}

void fillDomains(const Slots& slots) {
  slots.fill(NVTX_CBID_CORE2_DomainMarkEx, mark<Attributes>);
  slots.fill(NVTX_CBID_CORE2_DomainRangeStartEx, start<Attributes>);
  slots.fill(NVTX_CBID_CORE2_DomainRangeEnd, end);
  slots.fill(NVTX_CBID_CORE2_DomainRangePushEx, push<Attributes>);
  slots.fill(NVTX_CBID_CORE2_DomainRangePop, pop);
  slots.fill(NVTX_CBID_CORE2_DomainRegisterStringA, registerString<char>);
  slots.fill(NVTX_CBID_CORE2_DomainRegisterStringW, registerString<wchar_t>);
  slots.fill(NVTX_CBID_CORE2_DomainCreateA, handleFor<Domain, char>);
  slots.fill(NVTX_CBID_CORE2_DomainCreateW, handleFor<Domain, wchar_t>);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks for this name.
extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(
    NvtxGetExportTableFunc_t getTable) try {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(getTable(NVTX_ETID_CALLBACKS));
  timeline = runtime::processTimeline();
  if (timeline == nullptr || callbacks == nullptr) return 0;
  fillCore({*callbacks, NVTX_CB_MODULE_CORE});
  fillDomains({*callbacks, NVTX_CB_MODULE_CORE2});
  return 1;
} catch (const std::exception& error) {
  hydrazine::logErrorOnce(error.what());
  return 0;
}

}  // namespace ocelot::cuda
