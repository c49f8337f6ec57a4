#include "ocelot/devices/cpu/compiler.h"

#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/TargetSelect.h>

#include <mutex>

#include "hydrazine/log.h"
#include "ocelot/devices/cpu/codegen/regions.h"
#include "ocelot/devices/cpu/optimiser.h"
#include "ocelot/executive/fault.h"
#include "ocelot/ir/printer.h"

namespace ocelot::cpu {
namespace {

namespace orc = llvm::orc;

[[noreturn]] void throwCompilerFault(const std::string& cause) {
  throw executive::Fault(
      executive::FaultKind::Unsupported,
      "the cpu device could not compile it (the emulator device may run it): " + cause);
}

void check(llvm::Error error) {
  if (error) throwCompilerFault(llvm::toString(std::move(error)));
}

template <typename T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

orc::JITTargetMachineBuilder describeHost(const Settings& settings) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  orc::JITTargetMachineBuilder host = checked(orc::JITTargetMachineBuilder::detectHost());
  // Without fast-gather, LLVM expands a gather into a branch for each lane, and slowly.
  host.addFeatures({"+fast-gather", "-prefer-256-bit"});
  host.setCodeGenOptLevel(settings.optimise ? llvm::CodeGenOptLevel::Less
                                            : llvm::CodeGenOptLevel::None);
  host.setRelocationModel(llvm::Reloc::PIC_);
  host.setCodeModel(llvm::CodeModel::Small);
  host.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return host;
}

VectorFeatures featuresOf(const llvm::TargetMachine& machine) {
  const llvm::MCSubtargetInfo& processor = *machine.getMCSubtargetInfo();
  return {.names = machine.getTargetFeatureString(),
          .wideRegisters = processor.checkFeatures("+avx"),
          .gather = processor.checkFeatures("+avx2"),
          .maskedMoves = processor.checkFeatures("+avx2"),
          .halfConversion = processor.checkFeatures("+f16c"),
          .maskRegisters = processor.checkFeatures("+avx512bw")};
}

void verify(const llvm::Module& module) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream)) throwCompilerFault(problems);
}

/// Writes what is made for one function to the folder in the settings, if there is one.
class Dump {
 public:
  Dump(const std::string& folder, uint64_t number, llvm::StringRef function) {
    if (folder.empty()) return;
    llvm::sys::fs::create_directories(folder);
    stem_ = folder + "/" + std::to_string(number) + "-" + function.take_front(kLongestName).str();
  }

  template <typename Content>
  void write(const char* extension, const Content& content) const {
    if (stem_.empty()) return;
    llvm::Error error = llvm::writeToOutput(stem_ + extension, [&](llvm::raw_ostream& stream) {
      stream << content;
      return llvm::Error::success();
    });
    if (error) hydrazine::logWarning(llvm::toString(std::move(error)));
  }

 private:
  static constexpr size_t kLongestName = 120;

  std::string stem_;
};

/// Unloads an object when it goes, and keeps the JIT until then.
class LoadedObject {
 public:
  LoadedObject(std::shared_ptr<void> jit, orc::ResourceTrackerSP tracker)
      : jit_(std::move(jit)), tracker_(std::move(tracker)) {}
  ~LoadedObject() { llvm::consumeError(tracker_->remove()); }

 private:
  std::shared_ptr<void> jit_;
  orc::ResourceTrackerSP tracker_;
};

}  // namespace

struct Compiler::State {
  Settings settings;
  std::mutex mutex;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<orc::LLJIT> jit;
  uint64_t functionCount = 0;
};

Compiler::Compiler(const Settings& settings) : state_(std::make_shared<State>()) {
  orc::JITTargetMachineBuilder host = describeHost(settings);
  state_->settings = settings;
  state_->machine = checked(host.createTargetMachine());
  state_->jit = checked(orc::LLJITBuilder()
                            .setJITTargetMachineBuilder(std::move(host))
                            .setPlatformSetUp(orc::setUpInactivePlatform)
                            .create());
  orc::LLJIT& jit = *state_->jit;
  const auto define = [&](const char* name, Callout function) {
    const orc::ExecutorSymbolDef symbol(orc::ExecutorAddr::fromPtr(function),
                                        llvm::JITSymbolFlags::Exported);
    check(
        jit.getMainJITDylib().define(orc::absoluteSymbols({{jit.mangleAndIntern(name), symbol}})));
  };
  define(kExecuteSymbol, CompiledRoutine::kExecute);
  define(kFailSymbol, CompiledRoutine::kFail);
}

Compiler::~Compiler() = default;

MachineCode Compiler::compile(const Plan& plan) {
  const std::lock_guard lock(state_->mutex);
  llvm::TargetMachine& machine = *state_->machine;
  const std::string& dumpFolder = state_->settings.dumpFolder;
  llvm::LLVMContext context;
  context.setDiscardValueNames(dumpFolder.empty());
  llvm::Module module(plan.function.name, context);
  module.setTargetTriple(machine.getTargetTriple().str());
  module.setDataLayout(machine.createDataLayout());

  MachineCode code;
  const std::string table = "ocelot.regions." + std::to_string(state_->functionCount++);
  const Dump dump(dumpFolder, state_->functionCount, plan.function.name);
  if (!dumpFolder.empty()) dump.write(".ptx", ir::print(plan.kernel.module(), plan.function));
  code.sites = emitRegions(plan, featuresOf(machine), module, table);
  verify(module);
  if (state_->settings.optimise) optimise(module, machine);
  dump.write(".ll", module);
  std::unique_ptr<llvm::MemoryBuffer> object = checked(orc::SimpleCompiler(machine)(module));
  dump.write(".o", object->getBuffer());

  orc::LLJIT& jit = *state_->jit;
  const orc::ResourceTrackerSP tracker = jit.getMainJITDylib().createResourceTracker();
  code.owner = std::make_shared<LoadedObject>(state_, tracker);
  check(jit.addObjectFile(tracker, std::move(object)));
  code.regions = checked(jit.lookup(table)).toPtr<const Region*>();
  return code;
}

}  // namespace ocelot::cpu
