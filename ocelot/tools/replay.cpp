#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hydrazine/log.h"
#include "ocelot/loading/stand_ins.h"
#include "ocelot/runtime/capture/capture_file.h"
#include "ocelot/runtime/capture/folder.h"
#include "ocelot/runtime/capture/verifier.h"
#include "ocelot/tools/verbs.h"

namespace ocelot::tools {
namespace {

using runtime::capture::CaptureReader;

constexpr std::string_view kReplayHelp = R"(Usage: ocelot replay [OPTIONS] [--] CAPTURE...

Runs launches that `ocelot run --capture DIR` has saved, and says whether memory then equals the
captured result. A folder stands for the captures in it. The exit status is 1 if a launch differs
or fails, and 2 if a capture cannot be replayed.

Options:
  --list        say what each capture holds, and run nothing
  --ptx         print its PTX, and run nothing
  --debug       replay in the debugger, with the options of `ocelot debug`
  --profile     replay under the profiler, with the options of `ocelot profile`
  -h, --help    show this text
and those of `ocelot run`, such as --device, --check, --passes, --trace and --tolerance.

Example:
  ocelot replay --check all captures/0-000012-scan.capture
)";

std::string sizeText(executive::Dim3 size) {
  return fmt::format("{}x{}x{}", size.x, size.y, size.z);
}

std::string resultText(const CaptureReader& capture) {
  if (!capture.result()) return "none: the launch was not seen to end";
  return *capture.result() == executive::Status::Success
             ? "the memory after the launch"
             : runtime::capture::describe(*capture.result());
}

/// A scalar as a number; a structure as its bytes.
std::string argumentText(std::string bytes) {
  const bool isScalar = bytes.size() <= sizeof(uint64_t);
  if (isScalar) std::ranges::reverse(bytes);
  std::string text = isScalar ? "0x" : "";
  for (size_t i = 0; i < bytes.size(); ++i) {
    text +=
        fmt::format("{}{:02x}", i != 0 && i % 8 == 0 ? " " : "", static_cast<uint8_t>(bytes[i]));
  }
  return text;
}

void listCapture(const std::string& path) {
  const CaptureReader capture(path);
  const runtime::capture::LaunchRecord& record = capture.record();
  const executive::LaunchShape& shape = record.shape;
  const auto row = [](std::string_view name, const std::string& value) {
    fmt::print("  {:<13}{}\n", name, value);
  };
  fmt::print("{}: {}\n", path, record.title());
  row("device",
      fmt::format("{}, capability {}.{}, {} multiprocessors", record.device, record.capability / 10,
                  record.capability % 10, record.multiprocessors));
  row("shape", fmt::format("grid {}, block {}{}, {} bytes of dynamic shared memory{}",
                           sizeText(shape.grid), sizeText(shape.block),
                           shape.cluster ? ", cluster " + sizeText(*shape.cluster) : "",
                           shape.dynamicSharedBytes, shape.cooperative ? ", cooperative" : ""));
  for (size_t i = 0; i < record.slots.size(); ++i) {
    row(fmt::format("argument {}", i),
        argumentText(record.arguments.substr(record.slots[i].offset, record.slots[i].bytes)));
  }
  for (uint32_t i = 0; i < record.buffers.size(); ++i) {
    row("memory", record.describe(record.buffers[i]) + (capture.changes(i) ? ", changed" : ""));
  }
  for (const auto& [use, handle, texture] : record.textures) {
    const semantics::Image& image = texture.levels.front();
    row(use == executive::TextureUse::Texture ? "texture" : "surface",
        fmt::format("handle {}, {} texels of {} bytes at {:#x}", handle,
                    sizeText({image.width, image.height, image.slices}), texture.format.bytes(),
                    image.address));
  }
  for (const std::string& omission : record.omissions) row("lacks", omission);
  row("result", resultText(capture));
}

int showEach(const Arguments& paths, void (*show)(const std::string& path)) {
  constexpr int kRefusedStatus = 2;
  int status = 0;
  for (const std::string& path : runtime::capture::findCaptures(paths)) {
    try {
      show(path);
    } catch (const hydrazine::Error& error) {
      hydrazine::logError(error.what());
      status = kRefusedStatus;
    }
  }
  return status;
}

bool takesValue(const std::string& option) {
  return option != "--batch" && option != "-batch" && countRunOptions({option, "word"}) == 2;
}

}  // namespace

int replay(const Arguments& arguments) {
  using hydrazine::Error;
  std::string mode;
  Arguments options;
  Arguments paths;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string& word = *next++;
    if (word == "--help" || word == "-h") {
      fmt::print("{}", kReplayHelp);
      return 0;
    }
    if (word == "--") {
      paths.insert(paths.end(), std::exchange(next, arguments.end()), arguments.end());
    } else if (word == "--list" || word == "--ptx" || word == "--debug" || word == "--profile") {
      if (!mode.empty() && mode != word) throw Error(mode + " and " + word + " exclude each other");
      mode = word;
    } else if (word.starts_with("--capture") || word.starts_with("--verify")) {
      throw Error(word + " is not for a replay, which is compared with its capture anyway");
    } else if (word.starts_with('-')) {
      options.push_back(word);
      if (next != arguments.end() && !next->starts_with("--") && takesValue(word)) {
        options.push_back(*next++);
      }
    } else {
      paths.push_back(word);
    }
  }
  if (paths.empty()) throw Error("no capture is named; see `ocelot replay --help`");
  if (mode == "--list" || mode == "--ptx") {
    if (!options.empty()) throw Error(options.front() + " does not go with " + mode);
    return showEach(
        paths, mode == "--list" ? listCapture : +[](const std::string& path) {
          fmt::print("{}", CaptureReader(path).ptx());
        });
  }
  // A wrong path is refused before a trace or a report is begun.
  runtime::capture::findCaptures(paths);
  options.emplace_back("--");
  options.push_back(loading::standInFolder() / runtime::capture::kReplayProgram);
  options.insert(options.end(), paths.begin(), paths.end());
  return (mode == "--debug" ? debug : mode == "--profile" ? profile : run)(options);
}

}  // namespace ocelot::tools
