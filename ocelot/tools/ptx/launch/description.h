#pragma once

#include <string>
#include <vector>

#include "ocelot/executive/command.h"
#include "ocelot/ir/module.h"
#include "ocelot/tools/ptx/launch/contents.h"

/// The YAML file that says how to launch a kernel. Its format is in docs/ptx-tools.md.
namespace ocelot::tools::ptx {

/// An array in device memory: an allocation, or a variable of the module.
struct Buffer {
  std::string name;
  Array array;
  /// The variable's symbol; empty for an allocation.
  std::string variable;
  /// False for a variable that keeps its initial value.
  bool isCopiedIn = true;
  bool isPrinted = false;
  /// The .npy file to write; empty for none.
  std::string savePath;
};

/// What is passed by value: a number, a pointer, or a structure of them.
struct Value {
  struct Pointer {
    /// Its place in `bytes`, which hold an offset to add the buffer's address to.
    size_t at;
    /// An index into `Launch::buffers`.
    size_t buffer;
  };

  std::string bytes;
  unsigned alignment = 1;
  std::vector<Pointer> pointers;
};

struct Launch {
  executive::LaunchShape shape;
  std::vector<Buffer> buffers;
  /// One for each parameter, and of its size.
  std::vector<Value> arguments;
  /// The variables that are set to structures or pointers, by symbol.
  std::vector<std::pair<std::string, Value>> structures;
  /// The .npy files that were read.
  std::vector<std::string> loadedFiles;
};

/// Everything here throws `hydrazine::Error`, with the line of the mistake.
class Description {
 public:
  /// "-" is standard input.
  explicit Description(const std::string& path);

  /// The files of code, and the kernel, if it names them.
  std::vector<std::string> files() const;
  std::optional<Field> kernel() const { return root_.find("kernel"); }

  /// Makes all the data, and checks it against the kernel's parameters and the module's variables.
  Launch launchOf(const ir::Module& module, const ir::Function& kernel) const;

 private:
  Field root_;
  std::filesystem::path folder_;
};

}  // namespace ocelot::tools::ptx
