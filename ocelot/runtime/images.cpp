#include "ocelot/runtime/images.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "hydrazine/text.h"
#include "ocelot/executive/external_functions.h"
#include "ocelot/parser/errors.h"
#include "ocelot/parser/fat_binary.h"
#include "ocelot/parser/parser.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/transforms/link.h"

namespace ocelot::runtime {
namespace {

/// Calls `step`, giving its errors a status.
template <typename Step>
auto failingWith(Status status, Step step) {
  try {
    return step();
  } catch (const parser::NoPtxError& error) {
    fail(Status::NoKernelImage, error.what());
  } catch (const hydrazine::Error& error) {
    fail(status, error.what());
  }
}

ir::Module parsePtx(const parser::Ptx& ptx, const std::string& fallbackName) {
  try {
    return parser::parse(ptx.text, ptx.name.empty() ? fallbackName : ptx.name);
  } catch (const parser::NotPtxError& error) {
    fail(Status::InvalidImage, error.what());
  } catch (const parser::VersionError& error) {
    fail(Status::UnsupportedPtxVersion, error.what());
  } catch (const hydrazine::Error& error) {
    fail(Status::InvalidPtx, error.what());
  }
}

bool isDeviceLibraryFunction(std::string_view name) {
  return name == "vprintf" || name == "malloc" || name == "free" || name == "__assertfail" ||
         name.starts_with("cuda") || name.starts_with("__cuda") || name.starts_with("__nv_");
}

std::vector<const executive::Adapter*> allAdapters() {
  const Platform& platform = Platform::get();
  std::vector<const executive::Adapter*> adapters(platform.deviceCount());
  for (int ordinal = 0; ordinal < platform.deviceCount(); ++ordinal) {
    adapters[ordinal] = &platform.device(ordinal).adapter();
  }
  return adapters;
}

}  // namespace

unsigned targetCapability() {
  unsigned lowest = UINT_MAX;
  for (const auto* adapter : allAdapters()) {
    lowest = std::min(lowest, adapter->properties().capability());
  }
  return lowest;
}

bool runsMachineCode() { return !std::ranges::all_of(allAdapters(), &executive::Adapter::isHost); }

ir::Module readImage(const void* image) {
  require(image != nullptr);
  const unsigned capability = targetCapability();
  std::vector<ir::Module> modules;
  for (const parser::Ptx& ptx : failingWith(
           Status::InvalidImage, [&] { return parser::extractAllPtx(image, capability); })) {
    modules.push_back(parsePtx(ptx, "<ptx>"));
  }
  return linkModules(std::move(modules));
}

ir::Module readImage(std::string_view bytes, const std::string& name) {
  const parser::Bytes image(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  const unsigned capability = targetCapability();
  return parsePtx(
      failingWith(Status::InvalidImage, [&] { return parser::extractPtx(image, capability); }),
      name);
}

ir::Module readImageFile(const std::string& path) {
  return readImage(failingWith(Status::FileNotFound, [&] { return hydrazine::readFile(path); }),
                   path);
}

ir::Module linkModules(std::vector<ir::Module> modules) {
  if (modules.size() == 1) {
    return std::move(modules.front());
  }
  return failingWith(Status::InvalidPtx, [&] { return transforms::link(std::move(modules)); });
}

void checkCallsResolve(const ir::Module& module) {
  const auto check = [&](const ir::Instruction& instruction) {
    for (const ir::Operand& operand : instruction.operands) {
      if (operand.kind != ir::Operand::Kind::Function) {
        continue;
      }
      const ir::Function& callee = module.functions[operand.id];
      if (!callee.isDefined() && !isDeviceLibraryFunction(callee.name) &&
          !executive::findExternalFunction(callee.name)) {
        fail(Status::InvalidPtx, fmt::format("{}:{}: the function {} is not defined", module.name,
                                             instruction.line, callee.name));
      }
    }
  };
  for (const ir::Function& function : module.functions) {
    for (const ir::BasicBlock& block : function.blocks) {
      std::ranges::for_each(block.instructions, check);
    }
  }
}

}  // namespace ocelot::runtime
