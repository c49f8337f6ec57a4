#include "ocelot/debugger/watched_accesses.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <utility>

#include "hydrazine/error.h"
#include "ocelot/debugger/words.h"

namespace ocelot::debugger {
namespace {

using Bytes = std::vector<std::byte>;
using trace::AccessKind;

constexpr size_t kMostChangesShown = 8;

bool concerns(Watch::Kind watched, AccessKind access) {
  if (watched == Watch::Kind::Change) return access != AccessKind::Read;
  return watched == Watch::Kind::Access || access != AccessKind::Write;
}

/// Empty if the memory has gone.
Bytes tryToRead(const Watch& watch, const Memory& memory) try {
  return watch.read(memory);
} catch (const hydrazine::Error&) {
  return {};
}

std::string elementText(const Watch& watch, const Bytes& bytes, size_t offset) {
  Value element{watch.value.type};
  std::memcpy(&element.bits, &bytes[offset],
              std::min<size_t>(element.type.bytes(), sizeof element.bits));
  return element.text();
}

std::string describeChanges(const Watch& watch, const Bytes& before, const Bytes& after) {
  if (before.size() != after.size() || after.empty()) return {};
  if (!watch.value.count) {
    if (before == after) return "\nValue = " + elementText(watch, after, 0);
    return fmt::format("\nOld value = {}\nNew value = {}", elementText(watch, before, 0),
                       elementText(watch, after, 0));
  }
  const size_t size = watch.value.type.bytes();
  std::string text;
  size_t changes = 0;
  for (size_t offset = 0; offset < after.size(); offset += size) {
    if (std::memcmp(&before[offset], &after[offset], size) == 0 || ++changes > kMostChangesShown)
      continue;
    text += fmt::format("\n[{}] was {}, is {}", offset / size, elementText(watch, before, offset),
                        elementText(watch, after, offset));
  }
  return changes > kMostChangesShown
             ? fmt::format("{}\nand {} more", text, changes - kMostChangesShown)
             : text;
}

}  // namespace

void WatchedAccesses::note(const Session& session, const Place& place, uint64_t bytes,
                           AccessKind kind, LaneMask lanes) {
  for (const auto& [number, breakpoint] : session.breakpoints) {
    const auto* watch = std::get_if<Watch>(&breakpoint.target);
    if (watch == nullptr || !concerns(watch->kind, kind) || !watch->overlaps(place, bytes))
      continue;
    const auto [entry, isNew] = touched_.try_emplace(number);
    Touch& touch = entry->second;
    if (isNew) touch.before = tryToRead(*watch, session.memory);
    touch.lanes |= lanes;
    touch.writes |= kind != AccessKind::Read;
  }
}

std::optional<Stop> WatchedAccesses::settle(Session& session, const std::optional<Thread>& origin,
                                            const std::string& doer) {
  std::optional<Stop> stop;
  for (const auto& [number, touch] : std::exchange(touched_, {})) {
    // Another stream may have stopped meanwhile, and the user deleted it.
    if (!session.breakpoints.contains(number)) continue;
    const Watch watch = std::get<Watch>(session.breakpoints.at(number).target);
    const Bytes after = tryToRead(watch, session.memory);
    if (watch.kind == Watch::Kind::Change && after == touch.before) continue;
    auto hit =
        session.hit(number, origin ? std::optional(Lanes{*origin, touch.lanes}) : std::nullopt);
    if (!hit) continue;
    const std::string lanes =
        origin ? fmt::format("lane{} {} in ", std::has_single_bit(touch.lanes) ? "" : "s",
                             describeLanes(touch.lanes))
               : "";
    hit->reason +=
        fmt::format(": {}, {} by {}{}{}", watch.expression, touch.writes ? "written" : "read",
                    lanes, doer, describeChanges(watch, touch.before, after));
    if (stop) {
      stop->reason += '\n' + hit->reason;
    } else {
      stop = std::move(hit);
    }
  }
  return stop;
}

}  // namespace ocelot::debugger
