#include "ocelot/devices/cpu/compiler.h"

#include <fmt/core.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cstdio>
#include <mutex>

#include "hydrazine/host_resources.h"
#include "hydrazine/log.h"
#include "ocelot/devices/cpu/codegen/regions.h"
#include "ocelot/devices/cpu/explanation.h"
#include "ocelot/devices/cpu/object_cache.h"
#include "ocelot/devices/cpu/optimiser.h"
#include "ocelot/executive/fault.h"
#include "ocelot/executive/time_limit.h"
#include "ocelot/ir/printer.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::cpu {
namespace {

namespace orc = llvm::orc;
using Clock = std::chrono::steady_clock;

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

void limitTo(SimdLevel level, orc::JITTargetMachineBuilder& host) {
  const auto [processor, needs] = level == SimdLevel::Sse4   ? std::pair("x86-64-v2", "+sse4.2")
                                  : level == SimdLevel::Avx2 ? std::pair("x86-64-v3", "+avx2")
                                                             : std::pair("x86-64-v4", "+avx512vl");
  if (!llvm::is_contained(host.getFeatures().getFeatures(), needs)) {
    throwCompilerFault(std::string("the setting jit.simd asks for ") + (needs + 1) +
                       ", which this processor lacks");
  }
  host.setCPU(processor).setFeatures("");
}

orc::JITTargetMachineBuilder describeHost(const Settings& settings) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  orc::JITTargetMachineBuilder host = checked(orc::JITTargetMachineBuilder::detectHost());
  if (settings.simd != SimdLevel::Native) limitTo(settings.simd, host);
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
          .slowGather = processor.getCPU().starts_with("znver"),
          .permutes = processor.checkFeatures("+avx2"),
          .maskedMoves = processor.checkFeatures("+avx2"),
          .halfConversion = processor.checkFeatures("+f16c"),
          .maskRegisters = processor.checkFeatures("+avx512bw")};
}

void verify(const llvm::Module& module) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream)) throwCompilerFault(problems);
}

/// Code generation changes the module, so this takes one of its own.
std::string assemblyOf(llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  llvm::legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile);
  passes.run(module);
  return text.str().str();
}

/// Writes what is made for one function to the folder in the settings, if there is one.
class Dump {
 public:
  Dump(const std::string& folder, uint64_t number, llvm::StringRef function) {
    if (folder.empty()) return;
    llvm::sys::fs::create_directories(folder);
    stem_ = folder + "/" + std::to_string(number) + "-" + function.take_front(kLongestName).str();
  }

  bool isEnabled() const { return !stem_.empty(); }
  const std::string& stem() const { return stem_; }

  template <typename Content>
  void write(const char* extension, const Content& content) const {
    if (stem_.empty()) return;
    std::error_code error;
    llvm::raw_fd_ostream stream(stem_ + extension, error);
    if (!error) {
      stream << content;
      stream.close();
      error = stream.error();
      stream.clear_error();
    }
    if (error) hydrazine::logWarning("cannot write " + stem_ + extension + ": " + error.message());
  }

 private:
  static constexpr size_t kLongestName = 120;

  std::string stem_;
};

/// LLVM ends the process when it runs out of memory, so it starts only with ample room.
void requireRoomToCompile(const ir::Function& function) {
  constexpr uint64_t kFixedBytes = uint64_t{32} << 20;
  constexpr uint64_t kBytesPerInstruction = uint64_t{32} << 10;
  hydrazine::requireRoomFor(kFixedBytes +
                            kBytesPerInstruction * transforms::instructionCount(function));
}

/// The array of a function's regions. Each object has its own name space.
constexpr const char* kTableSymbol = "ocelot.regions";

}  // namespace

struct Compiler::State {
  State(const Settings& chosen, orc::JITTargetMachineBuilder host)
      : settings(chosen),
        cache(chosen.cacheFolder, chosen.cacheBytes),
        machine(checked(host.createTargetMachine())),
        jit(checked(orc::LLJITBuilder()
                        .setJITTargetMachineBuilder(std::move(host))
                        .setPlatformSetUp(orc::setUpInactivePlatform)
                        .create())) {}

  /// What object code depends on besides the IR.
  std::string describe() const {
    return fmt::format("LLVM {}, pipeline {} {}, {} {}", LLVM_VERSION_STRING, kPipelineVersion,
                       settings.optimise, machine->getTargetCPU().str(),
                       machine->getTargetFeatureString().str());
  }

  std::unique_ptr<llvm::MemoryBuffer> makeObject(llvm::Module& module, const Dump& dump,
                                                 Explanation& explanation) const {
    const bool usesCache = cache.isEnabled() && !dump.isEnabled();
    const std::string key = usesCache ? ObjectCache::keyFor(module, describe()) : "";
    if (auto known = usesCache ? cache.find(key) : nullptr) {
      explanation.isFromCache = true;
      return known;
    }

    inlineGroupCode(module);
    verify(module);
    if (settings.optimise) optimise(module, *machine);
    if (dump.isEnabled()) {
      const auto start = Clock::now();
      dump.write(".ll", module);
      dump.write(".s", assemblyOf(*llvm::CloneModule(module), *machine));
      explanation.time -= Clock::now() - start;
    }
    std::unique_ptr<llvm::MemoryBuffer> object = checked(orc::SimpleCompiler(*machine)(module));
    dump.write(".o", object->getBuffer());
    if (usesCache) cache.add(key, *object);
    return object;
  }

  Settings settings;
  ObjectCache cache;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<orc::LLJIT> jit;
  std::mutex mutex;
  uint64_t functionCount = 0;
};

Compiler::Compiler(const Settings& settings)
    : state_(std::make_shared<State>(settings, describeHost(settings))) {
  orc::LLJIT& jit = *state_->jit;
  const auto define = [&](const char* name, auto* address) {
    const orc::ExecutorSymbolDef symbol(orc::ExecutorAddr::fromPtr(address),
                                        llvm::JITSymbolFlags::Exported);
    check(
        jit.getMainJITDylib().define(orc::absoluteSymbols({{jit.mangleAndIntern(name), symbol}})));
  };
  define(kExecuteSymbol, CompiledRoutine::kExecute);
  define(kFailSymbol, CompiledRoutine::kFail);
  define(kOverdueSymbol, &executive::TimeLimit::overdue);
}

Compiler::~Compiler() = default;

const Settings& Compiler::settings() const { return state_->settings; }

VectorUnit Compiler::vectorUnit() const {
  const VectorFeatures features = featuresOf(*state_->machine);
  if (features.maskRegisters) return {.bytes = 64, .registers = 32};
  return {.bytes = features.wideRegisters ? 32U : 16U, .registers = 16};
}

MachineCode Compiler::compile(const Plan& plan) {
  const std::lock_guard lock(state_->mutex);
  requireRoomToCompile(plan.function);
  const uint64_t number = ++state_->functionCount;
  const auto& filter = state_->settings.explain;
  const bool explains = filter && Explanation::selects(*filter, plan.kernel);
  const Dump dump(!filter || explains ? state_->settings.dumpFolder : "", number,
                  plan.function.name);
  if (dump.isEnabled()) dump.write(".ptx", ir::print(plan.kernel.module(), plan.function));

  const auto start = Clock::now();
  Explanation explanation(plan);
  llvm::LLVMContext context;
  context.setDiscardValueNames(!dump.isEnabled());
  llvm::Module module("ocelot", context);
  module.setTargetTriple(state_->machine->getTargetTriple().str());
  module.setDataLayout(state_->machine->createDataLayout());
  MachineCode code;
  code.sites = emitRegions(plan, featuresOf(*state_->machine), module, kTableSymbol,
                           explains ? &explanation : nullptr);
  std::unique_ptr<llvm::MemoryBuffer> object = state_->makeObject(module, dump, explanation);
  if (explains) {
    explanation.time += Clock::now() - start;
    explanation.processor = state_->machine->getTargetCPU();
    explanation.objectBytes = object->getBufferSize();
    explanation.dumpStem = dump.stem();
    std::fprintf(stderr, "ocelot: %s\n", explanation.text().c_str());
  }

  orc::LLJIT& jit = *state_->jit;
  llvm::Expected<orc::JITDylib&> library = jit.createJITDylib(std::to_string(number));
  check(library.takeError());
  code.owner = std::shared_ptr<orc::JITDylib>(&*library, [state = state_](orc::JITDylib* unused) {
    llvm::consumeError(state->jit->getExecutionSession().removeJITDylib(*unused));
  });
  library->addToLinkOrder(jit.getMainJITDylib());
  check(jit.addObjectFile(*library, std::move(object)));
  code.regions = checked(jit.lookup(*library, kTableSymbol)).toPtr<const Region*>();
  return code;
}

}  // namespace ocelot::cpu
