#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "ocelot/executive/device.h"
#include "ocelot/ir/module.h"
#include "ocelot/runtime/object.h"

namespace ocelot::runtime {

class Context;
class KernelSymbol;

/// Code that belongs to no context: a registered fat binary, a library, or what a module was loaded
/// from. Thread-safe.
class Program final : public Object, public std::enable_shared_from_this<Program> {
 public:
  explicit Program(ir::Module code);
  /// The image is read when it is first needed, and must last until `unload`.
  explicit Program(const void* image) : image_(image) {}
  /// Keeps a fat binary or a cubin, for a GPU that may need its machine code.
  explicit Program(std::string image) : ownImage_(std::move(image)), image_(ownImage_.data()) {}

  /// Throws the same `StatusError` each time if the image is bad.
  std::shared_ptr<const ir::Module> code();
  std::vector<std::string> kernelNames();
  /// What linking has named the `occurrence`th symbol called `name`. There can be several if they
  /// are internal.
  std::string linkedName(const std::string& name, unsigned occurrence);

  /// Publishes the symbol when it is first asked for. Throws `Status::NotFound`.
  std::shared_ptr<KernelSymbol> kernel(const std::string& name);

  /// Its managed variables are made by the first load and last until `unload`.
  std::shared_ptr<executive::DeviceModule> loadIn(const Context& context);
  /// Takes it out of every context, and withdraws it.
  void unload();

 private:
  /// `code`, but null for an image that has no PTX.
  std::shared_ptr<const ir::Module> codeIfAny();
  /// Where there is a GPU, that must make the managed variables. Lets a CPU device use them.
  void borrowManagedVariables(executive::Device& host);

  std::string ownImage_;
  const void* image_ = nullptr;
  std::recursive_mutex mutex_;
  std::shared_ptr<const ir::Module> code_;
  std::optional<StatusError> failure_;
  executive::Variables managed_;
  std::vector<std::shared_ptr<const executive::Memory>> borrowed_;
  std::map<std::string, Handle> kernels_;
};

/// A kernel of a program, in whichever context it is used: `CUkernel`.
class KernelSymbol final : public Object {
 public:
  KernelSymbol(std::shared_ptr<Program> program, std::string name, unsigned occurrence = 0)
      : program_(std::move(program)), name_(std::move(name)), occurrence_(occurrence) {}

  const std::shared_ptr<Program>& program() const { return program_; }
  const std::string& name() const { return name_; }
  std::string linkedName() const { return program_->linkedName(name_, occurrence_); }

 private:
  std::shared_ptr<Program> program_;
  std::string name_;
  unsigned occurrence_;
};

}  // namespace ocelot::runtime
