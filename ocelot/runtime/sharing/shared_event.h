#pragma once

#include <memory>

#include "ocelot/executive/device.h"
#include "ocelot/runtime/sharing/shared_file.h"

namespace ocelot::runtime {

/// The state of an event that several processes record and wait for. Thread-safe.
class SharedEvent : public std::enable_shared_from_this<SharedEvent> {
 public:
  static std::shared_ptr<SharedEvent> create();

  explicit SharedEvent(Descriptor file);

  FileName name() const { return FileName::of(file_.get()); }

  void record(executive::Queue& queue);
  /// The last record by any process, or null.
  std::shared_ptr<const executive::Marker> marker() const;

 private:
  class Record;

  uint64_t& slotOf(uint64_t ticket) const;

  Descriptor file_;
  /// The first word counts the records. Since they may end in any order, each then writes its
  /// number to a slot of its own in a ring.
  SharedPage page_;
};

}  // namespace ocelot::runtime
