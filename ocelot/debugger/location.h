#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>

#include "ocelot/ir/module.h"

/// The places in the code that a user can name.
namespace ocelot::debugger {

struct SourceLine {
  /// A path, or its last parts.
  std::string file;
  uint32_t line = 0;
};

struct PtxLine {
  const ir::Module* module = nullptr;
  uint32_t line = 0;
};

/// A kernel or a device function, by any of `trace::namesOf`, in which `*` is a wildcard.
class FunctionName {
 public:
  explicit FunctionName(std::string pattern) : pattern_(std::move(pattern)) {}

  const std::string& pattern() const { return pattern_; }
  bool matches(const std::string& symbol) const;

 private:
  std::string pattern_;
  /// Demangling is too slow to do at each instruction.
  mutable std::unordered_map<std::string, bool> answers_;
};

using Location = std::variant<SourceLine, PtxLine, FunctionName>;

/// Reads LINE, which is in `file`, FILE:LINE, ptx:LINE or NAME. Throws `hydrazine::Error`.
Location parseLocation(std::string_view text, const ir::Module& module, const std::string& file);

/// The file's whole path, if a part of the module's code comes from it.
std::optional<std::string> findFile(const ir::Module& module, std::string_view name);
/// The first line from this one on that has code. Empty if there is none.
std::optional<uint32_t> lineWithCode(const ir::Module& module, const SourceLine& from);
std::optional<uint32_t> lineWithCode(const PtxLine& from);
/// Whether the module has such a function, on its own or inlined.
bool hasFunction(const ir::Module& module, const FunctionName& name);
/// Where the first function with that name starts, if the module tells.
std::optional<SourceLine> startOf(const ir::Module& module, const FunctionName& name);

/// Follows an `Instruction::location` out through the calls by which it was inlined, and says how
/// many lie before the first that passes a test. Empty if none does.
template <typename Test>
std::optional<size_t> findInlined(const ir::Module& module, uint32_t location, Test test) {
  for (size_t inner = 0; location != 0 && inner < module.locations.size(); ++inner) {
    const ir::Location& place = module.locations[location - 1];
    if (test(place)) return inner;
    location = place.inlinedAt;
  }
  return std::nullopt;
}

}  // namespace ocelot::debugger
