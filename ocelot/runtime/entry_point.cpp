#include "ocelot/runtime/entry_point.h"

#include <dlfcn.h>
#include <unwind.h>

#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace ocelot::runtime {
namespace {

struct CodePlace {
  const void* library = nullptr;
  /// Empty unless it is in an exported CUDA function.
  std::string entryPoint;
};

CodePlace lookUpPlace(const void* code) {
  Dl_info info{};
  if (dladdr(code, &info) == 0) return {};
  std::string_view name = info.dli_sname ? info.dli_sname : "";
  if (name.starts_with("__")) name.remove_prefix(2);
  return {info.dli_fbase,
          std::string(name.starts_with("cu") ? name.substr(0, name.find('_')) : "")};
}

/// `dladdr` goes through all the symbols of a library.
const CodePlace& placeOfCode(const void* code) {
  static std::mutex mutex;
  static std::unordered_map<const void*, CodePlace> places;
  std::unique_lock lock(mutex);
  if (const auto known = places.find(code); known != places.end()) return known->second;
  // A thread that is loading a library holds the lock that `dladdr` takes, and may come here too.
  lock.unlock();
  CodePlace place = lookUpPlace(code);
  lock.lock();
  return places.try_emplace(code, std::move(place)).first->second;
}

struct EntrySearch {
  const void* library;
  bool isInside = false;
  const char* found = nullptr;
};

_Unwind_Reason_Code visitFrame(_Unwind_Context* frame, void* state) {
  auto& search = *static_cast<EntrySearch*>(state);
  const CodePlace& place = placeOfCode(reinterpret_cast<const void*>(_Unwind_GetIP(frame) - 1));
  if (place.library != search.library) return search.isInside ? _URC_END_OF_STACK : _URC_NO_REASON;
  search.isInside = true;
  if (!place.entryPoint.empty()) search.found = place.entryPoint.c_str();
  return _URC_NO_REASON;
}

}  // namespace

const char* entryPointAbove(const void* code) {
  EntrySearch search{placeOfCode(code).library};
  _Unwind_Backtrace(visitFrame, &search);
  return search.found;
}

}  // namespace ocelot::runtime
