// The C++ API as a user's program sees it. It needs two devices of one kind, and four threads.
#include <gtest/gtest.h>

#include <atomic>
#include <fstream>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>
#include <vector>

#include "ocelot/api/ocelot.h"

namespace {

namespace ir = ocelot::ir;

const std::string kHeader = ".version 8.0\n.target sm_80\n.address_size 64\n";

/// `fill` stores `tid * scale + 7`, and `peek` the variable `base`.
const std::string kFill = kHeader + R"(
.global .u32 base = 5;
.func unused() { ret; }
.entry fill(.param .u32 scale, .param .u64 out) {
  .reg .u32 t, v; .reg .u64 p;
  mov.u32 t, %tid.x; ld.param.u32 v, [scale]; ld.param.u64 p, [out];
  mad.lo.u32 v, v, t, 7;
STORE:
  mad.wide.u32 p, t, 4, p; st.global.u32 [p], v; ret;
}
.entry peek(.param .u64 out) {
  .reg .u32 v; .reg .u64 p;
  ld.param.u64 p, [out]; ld.global.u32 v, [base]; st.global.u32 [p], v; ret;
})";

/// The code and the text of what a call throws.
template <typename Call>
std::string errorOf(const Call& call) {
  try {
    call();
  } catch (const ocelot::Error& error) {
    return std::string(cudaGetErrorName(static_cast<cudaError_t>(error.code()))) + " " +
           error.what();
  }
  return "no error";
}

testing::AssertionResult holds(const std::string& text, const std::string& part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << text;
}

#define EXPECT_ERROR(call, part) EXPECT_TRUE(holds(errorOf([&] { call; }), part))

class Api : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(cudaMallocManaged(&out_, 1024), cudaSuccess);
    std::fill_n(out_, 256, 0);
  }

  void TearDown() override {
    ocelot::reset();
    ocelot::clearPTXPasses();
    errorOf([] { ocelot::unregisterModule("m"); });
    if (ocelot::isExternalFunction("host")) ocelot::removeExternalFunction("host");
  }

  std::vector<int> results(size_t count) const {
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    return {out_, out_ + count};
  }

  std::vector<int> filled() const {
    ocelot::launch("m", "fill", {1, 3}, 2, out_);
    return results(3);
  }

  /// Registers a kernel `k` that has `out` plus 4 * tid in `p`, and tid in `t`.
  static void registerCaller(const std::string& declaration, const std::string& body) {
    ocelot::registerPTXModule(kHeader + ".extern .func " + declaration + R"(;
      .entry k(.param .u64 out) {
        .reg .u32 t, r; .reg .u64 p, a, b, c; .reg .f32 f; .reg .f64 d; .reg .pred q;
        mov.u32 t, %tid.x; ld.param.u64 p, [out]; mad.wide.u32 p, t, 4, p;)" +
                                  body + " ret; }",
                              "m");
  }

  /// The error that one thread of `k` ends in, and what Ocelot says of it.
  std::string faultOfCaller() {
    testing::internal::CaptureStderr();
    ocelot::launch("m", "k", {1, 1}, out_);
    const std::string name = cudaGetErrorName(cudaDeviceSynchronize());
    ocelot::reset();
    SetUp();
    return name + " " + testing::internal::GetCapturedStderr();
  }

  int* out_ = nullptr;
};

const std::vector<int> kFilled = {7, 9, 11};

TEST_F(Api, LaunchesTheClassicWay) {
  std::istringstream text(kFill);
  ocelot::registerPTXModule(text, "m");
  ASSERT_EQ(cudaConfigureCall(dim3(1), dim3(3)), cudaSuccess);
  ASSERT_EQ(cudaSetupArgument(&out_, sizeof out_, 8), cudaSuccess);
  // Another launch may come between.
  ASSERT_EQ(cudaConfigureCall(1, 1), cudaSuccess);
  ASSERT_EQ(cudaSetupArgument(out_ + 3, 0), cudaSuccess);
  ocelot::launch("m", "peek");
  ASSERT_EQ(cudaSetupArgument(2, 0), cudaSuccess);
  ocelot::launch("m", "fill");
  EXPECT_EQ(results(4), (std::vector{7, 9, 11, 5}));
}

TEST_F(Api, RefusesBadClassicLaunches) {
  ocelot::registerPTXModule(kFill, "m");
  EXPECT_ERROR(ocelot::launch("m", "fill"), "cudaErrorMissingConfiguration");
  EXPECT_EQ(cudaSetupArgument(2, 0), cudaErrorMissingConfiguration);
  cudaConfigureCall(1, 1);
  EXPECT_EQ(cudaSetupArgument(nullptr, 4, 0), cudaErrorInvalidValue);
  EXPECT_EQ(cudaSetupArgument(2, SIZE_MAX - 1), cudaErrorInvalidValue);
  cudaSetupArgument(2, 0);
  EXPECT_ERROR(ocelot::launch("m", "fill"), "fill takes 16 bytes of arguments, not 4");
  EXPECT_ERROR(ocelot::launch("m", "fill"), "cudaErrorMissingConfiguration");
}

TEST_F(Api, LaunchesIntoAStreamThatIsBeingCaptured) {
  ocelot::registerPTXModule(kFill, "m");
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  ocelot::launch("m", "fill", {.block = dim3(3), .stream = stream}, 2U, out_);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  EXPECT_EQ(results(1)[0], 0);
  ASSERT_EQ(cudaGraphInstantiate(&executable, graph), cudaSuccess);
  ASSERT_EQ(cudaGraphLaunch(executable, stream), cudaSuccess);
  EXPECT_EQ(results(3), kFilled);
}

TEST_F(Api, RefusesBadTypedLaunches) {
  ocelot::registerPTXModule(kFill, "m");
  EXPECT_ERROR(ocelot::launch("m", "fill", {1, 1}, 2), "arguments of fill number 2, not 1");
  EXPECT_ERROR(ocelot::launch("m", "fill", {1, 1}, 2.0F, out_),
               "argument 0 of fill must be an integer of 4 bytes, not a float of 4 bytes");
  EXPECT_ERROR(ocelot::launch("m", "fill", {1, 1}, out_, out_), "not a pointer");
  EXPECT_ERROR(ocelot::launch("m", "fill", {1, {32, 33}}, 2, out_), "block of 32x33x1");
  EXPECT_ERROR(ocelot::launch("m", "unused", {1, 1}), "no kernel 'unused', only [fill, peek]");
  EXPECT_ERROR(ocelot::launch("n", "fill", {1, 1}), "launch: no module 'n' is registered");
  EXPECT_EQ(filled(), kFilled);
}

TEST_F(Api, RefusesBadModules) {
  EXPECT_ERROR(ocelot::registerPTXModule(kHeader + ".entry k() { frob; }", "m"),
               "cudaErrorInvalidPtx registerPTXModule: m:4:");
  EXPECT_ERROR(ocelot::registerPTXModule("", "m"), "registerPTXModule: ");
  for (const char* path : {"no such file", "."}) {
    std::ifstream file(path);
    EXPECT_ERROR(ocelot::registerPTXModule(file, "m"), "the stream for 'm' cannot be read");
  }
  EXPECT_ERROR(ocelot::unregisterModule("m"), "no module 'm' is registered");
  ocelot::registerPTXModule(kFill, "m");
  EXPECT_ERROR(ocelot::registerPTXModule(kFill, "m"), "there is already a module 'm'");
  EXPECT_ERROR(ocelot::variableAddress("m", "top"), "has no variable 'top'");
}

TEST_F(Api, UnregistersAModuleWhoseLaunchesAreQueued) {
  ocelot::registerPTXModule(kFill, "m");
  const int base = 9;
  ASSERT_EQ(cudaMemcpy(ocelot::variableAddress("m", "base"), &base, 4, cudaMemcpyDefault), 0);
  const void* kernel = ocelot::kernelHandle("m", "peek");
  void* arguments[] = {&out_};
  ASSERT_EQ(cudaLaunchKernel(kernel, 1, 1, arguments, 0, nullptr), cudaSuccess);
  ocelot::unregisterModule("m");
  EXPECT_NE(cudaLaunchKernel(kernel, 1, 1, arguments, 0, nullptr), cudaSuccess);

  ocelot::registerPTXModule(kFill, "m");
  ocelot::launch("m", "peek", {1, 1}, out_ + 1);
  EXPECT_EQ(results(2), (std::vector{9, 5}));
}

/// Makes the addend of `mad.lo` ten times as large, and adds a digit.
struct AppendDigit : ocelot::BasicBlockPass {
  explicit AppendDigit(int digit) : digit(digit) {}
  void runOnBlock(ir::BasicBlock& block) override {
    for (ir::Instruction& instruction : block.instructions) {
      if (instruction.mnemonic->text != "mad.lo.u32") continue;
      instruction.operands[3].value = instruction.operands[3].value * 10 + digit;
    }
  }
  int digit;
};

TEST_F(Api, RunsPassesInOrderAtTheNextLoad) {
  AppendDigit one(1);
  AppendDigit two(2);
  const auto reloaded = [&] {
    ocelot::unregisterModule("m");
    ocelot::registerPTXModule(kFill, "m");
    return filled()[0];
  };
  ocelot::registerPTXModule(kFill, "m");
  for (AppendDigit* pass : {&two, &one, &two}) ocelot::addPTXPass(*pass);
  EXPECT_EQ(filled()[0], 721);
  ocelot::removePTXPass(two);
  EXPECT_ERROR(ocelot::removePTXPass(two), "the pass has not been added");
  EXPECT_EQ(filled()[0], 721);
  EXPECT_EQ(reloaded(), 71);
  ocelot::clearPTXPasses();
  EXPECT_EQ(reloaded(), 7);
}

TEST_F(Api, CallsTheHooksOfEachKindOfPass) {
  static std::string log;
  struct : ocelot::ModulePass {
    void runOnModule(ir::Module& module) override { module.variables[0].initializer = {6}; }
  } change;
  struct : ocelot::ImmutablePass {
    void runOnModule(const ir::Module& module) override { log = module.name; }
  } look;
  struct : ocelot::ImmutableKernelPass {
    void initialize(const ir::Module& /*module*/) override { log += " ("; }
    void runOnKernel(const ir::Function& function) override {
      const auto& flow = analyses().get<ocelot::analysis::ControlFlow>();
      log += function.name + std::to_string(flow.successors.size());
    }
    void finalize() override { log += module().name + ") "; }
  } functions;
  struct : ocelot::BasicBlockPass {
    void initializeKernel(ir::Function& /*function*/) override { log += "["; }
    void runOnBlock(ir::BasicBlock& /*block*/) override { log += function().name[0]; }
    void finalizeKernel() override { log += "]"; }
  } blocks;
  ocelot::addPTXPass(change);
  ocelot::addPTXPass(look);
  ocelot::addPTXPass(functions);
  ocelot::addPTXPass(blocks);
  ocelot::registerPTXModule(kFill, "m");
  ocelot::launch("m", "peek", {1, 1}, out_);
  EXPECT_EQ(results(1)[0], 6);
  EXPECT_EQ(log, "m (unused1fill2peek1m) [u][ff][p]");
}

struct DropRegisters : ocelot::KernelPass {
  void runOnKernel(ir::Function& function) override { function.registers.clear(); }
};

struct UsesCuda : ocelot::ImmutablePass {
  UsesCuda() : ImmutablePass("meddler") {}
  void runOnModule(const ir::Module& /*module*/) override { ocelot::unregisterModule("m"); }
};

TEST_F(Api, NamesAPassThatFails) {
  DropRegisters breaks;
  UsesCuda throws;
  ocelot::registerPTXModule(kFill, "m");
  ocelot::addPTXPass(breaks);
  EXPECT_ERROR(filled(), "DropRegisters left invalid IR in fill");
  ocelot::clearPTXPasses();
  ocelot::addPTXPass(throws);
  EXPECT_ERROR(filled(), "the pass meddler threw: unregisterModule: operation not permitted");
  ocelot::clearPTXPasses();
  EXPECT_EQ(filled(), kFilled);
}

double mix(int8_t small, float single, int64_t large, double precise) {
  return small * 1000 + single * 100 + static_cast<double>(large >> 32) + precise;
}

const std::string kCallMix = R"(
  sub.u32 r, 0, t; cvt.rn.f32.u32 f, t; mov.u64 a, 0x300000000;
  setp.ne.u32 q, t, 1; mov.f64 d, 0.5; @q call (d), host, (r, f, a, d);
  add.f64 d, d, d; cvt.rzi.s32.f64 r, d; st.global.u32 [p], r;)";
const std::string kMixInBits =
    "(.param .b64 r) host(.param .b32 a, .param .b32 b, "
    ".param .b64 c, .param .b64 d)";
const std::vector<int> kMixed = {7, 1, -3593};

TEST_F(Api, CallsATypedFunctionForEachActiveThread) {
  registerCaller(kMixInBits, kCallMix);
  EXPECT_ERROR(ocelot::launch("m", "k", {1, 3}, out_), "the function host is not defined");
  ocelot::registerExternalFunction("host", mix);
  ocelot::launch("m", "k", {1, 3}, out_);
  EXPECT_EQ(results(3), kMixed);
}

TEST_F(Api, CallsAnUntypedFunctionAsItIsDeclared) {
  registerCaller("(.reg .f64 r) host(.reg .s32 a, .reg .f32 b, .reg .s64 c, .reg .f64 d)",
                 kCallMix);
  ocelot::registerExternalFunction("host", reinterpret_cast<void*>(mix));
  ocelot::launch("m", "k", {1, 3}, out_);
  EXPECT_EQ(results(3), kMixed);
}

TEST_F(Api, WidensSmallResultsAndReturnsFloats) {
  registerCaller("(.param .b32 r) host(.param .b32 a)", "call (r), host, (t); st.u32 [p], r;");
  ocelot::registerExternalFunction("host", [](unsigned t) { return static_cast<int16_t>(-t); });
  ocelot::launch("m", "k", {1, 2}, out_);
  // This waits for the launch.
  ocelot::removeExternalFunction("host");
  ocelot::registerExternalFunction("host", [](bool t) { return t ? 1.0F : 2.0F; });
  ocelot::launch("m", "k", {1, 2}, out_ + 2);
  EXPECT_EQ(results(4), (std::vector{0, -1, 0x40000000, 0x3f800000}));
}

TEST_F(Api, PassesPointersToEveryKindOfMemory) {
  registerCaller("(.param .b64 r) host(.param .b64 a, .param .b64 b, .param .b64 c)", R"(
    .local .align 4 .u32 own[3]; .shared .align 4 .u32 common[64];
    st.local.u32 [own + 4], t; cvta.local.u64 a, own;
    cvta.shared.u64 b, common; mad.wide.u32 b, t, 4, b; st.u32 [b], 1000;
    call (c), host, (p, a, b);
    ld.u32 r, [c]; red.add.u32 [p], r; ld.u32 r, [b]; red.add.u32 [p], r;)");
  ocelot::registerExternalFunction("host", [](int* global, int* local, int* shared) {
    *global = local[1];
    local[2] = 100 * local[1];
    *shared *= 10;
    return local + 2;
  });
  ocelot::launch("m", "k", {1, 40}, out_);
  const std::vector<int> sums = results(40);
  for (int t = 0; t < 40; ++t) EXPECT_EQ(sums[t], 10000 + 101 * t);
}

TEST_F(Api, FaultsOnAnExternalFunctionThatDoesNotFit) {
  registerCaller(kMixInBits, kCallMix);
  const auto faultWith = [&](auto function) {
    ocelot::registerExternalFunction("host", function);
    std::string fault = faultOfCaller();
    ocelot::removeExternalFunction("host");
    return fault;
  };
  EXPECT_TRUE(holds(faultWith(reinterpret_cast<void*>(mix)), "not tell integers from floats"));
  EXPECT_TRUE(holds(faultWith([](int) { return 0.0; }), "number 4 in the PTX, but 1 on the host"));
  EXPECT_TRUE(holds(faultWith([](int, double, int64_t, double) { return 0.0; }),
                    "host: parameter 1 is a value of 4 bytes in the PTX, but a float of 8"));
  EXPECT_TRUE(holds(faultWith([](int, float, int64_t, double) {}), "but none on the host"));
  const std::string thrown =
      faultWith([](int, float, int64_t, double) -> double { throw std::range_error("too hot"); });
  EXPECT_TRUE(holds(thrown, "cudaErrorLaunchFailure"));
  EXPECT_TRUE(holds(thrown, "thread (0,0,0) fails in the external function host: too hot"));
  EXPECT_TRUE(holds(faultOfCaller(), "the function host is neither defined"));
}

TEST_F(Api, RefusesCudaCallsFromAnExternalFunction) {
  registerCaller("(.param .b32 r) host()", "call (r), host, (); st.u32 [p], r;");
  ocelot::registerExternalFunction("host", cudaDeviceSynchronize);
  ocelot::launch("m", "k", {1, 1}, out_);
  EXPECT_EQ(results(1)[0], cudaErrorNotPermitted);
}

using Nvidia = Api;

TEST_F(Nvidia, RefusesExternalFunctionsByName) {
  registerCaller(kMixInBits, kCallMix);
  ocelot::registerExternalFunction("host", mix);
  EXPECT_ERROR(ocelot::launch("m", "k", {1, 3}, out_),
               "cudaErrorNotSupported launch: m calls the external function host, but the nvidia");
}

TEST_F(Api, KeepsTheNamesOfExternalFunctionsApart) {
  EXPECT_FALSE(ocelot::isExternalFunction("host"));
  EXPECT_ERROR(ocelot::removeExternalFunction("host"), "there is no external function host");
  EXPECT_ERROR(ocelot::registerExternalFunction("host", nullptr), "is null");
  EXPECT_ERROR(ocelot::registerExternalFunction("host", decltype(&mix){}), "is null");
  EXPECT_ERROR(ocelot::registerExternalFunction("malloc", mix), "the device provides it");
  ocelot::registerExternalFunction("host", mix);
  EXPECT_TRUE(ocelot::isExternalFunction("host"));
  EXPECT_ERROR(ocelot::registerExternalFunction("host", mix), "already an external function");
}

TEST_F(Api, LimitsWorkerThreads) {
  std::mutex mutex;
  std::set<std::thread::id> workers;
  std::atomic<size_t> seen = 0;
  size_t awaited = 0;
  registerCaller("host()", "call host, ();");
  ocelot::registerExternalFunction("host", [&] {
    {
      const std::lock_guard lock(mutex);
      workers.insert(std::this_thread::get_id());
      seen = workers.size();
    }
    // Each worker stays in its first block until the others have come.
    do std::this_thread::sleep_for(std::chrono::microseconds(200));
    while (seen < awaited);
  });
  for (const unsigned limit : {1, 2, 1024}) {
    workers.clear();
    awaited = std::min(limit, 4U);
    ocelot::limitWorkerThreads(limit);
    ocelot::launch("m", "k", {64, 1}, out_);
    results(0);
    EXPECT_EQ(workers.size(), awaited);
  }
  EXPECT_ERROR(ocelot::limitWorkerThreads(0), "at least one thread");
}

TEST_F(Api, DescribesDevices) {
  cudaDeviceProp cuda{};
  ASSERT_EQ(cudaGetDeviceProperties(&cuda, 1), cudaSuccess);
  ocelot::DeviceProperties ours;
  ocelot::getDeviceProperties(ours, 1);
  const auto facts = [](const auto& p) {
    return std::tuple(std::string(p.name), p.major, p.minor, p.multiProcessorCount, p.warpSize,
                      p.maxThreadsPerBlock, p.maxThreadsDim[2], p.maxGridSize[1], p.regsPerBlock,
                      p.sharedMemPerBlock, p.totalConstMem, p.totalGlobalMem);
  };
  EXPECT_TRUE(facts(ours) == facts(cuda));
  EXPECT_EQ(ocelot::getDeviceProperties().name, std::string("Ocelot ") + getenv("OCELOT_DEVICE"));
  EXPECT_ERROR(ocelot::getDeviceProperties(2), "cudaErrorInvalidDevice");
  EXPECT_ERROR(ocelot::getDeviceProperties(-2), "there is no device -2; the last is 1");
}

TEST_F(Api, SwitchesToAnotherDevice) {
  ocelot::registerPTXModule(kFill, "m");
  int* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, 16), cudaSuccess);
  void* base = ocelot::variableAddress("m", "base");
  ocelot::launch("m", "fill", {1, 3}, 2, memory);
  ocelot::launch("m", "fill", {1, 1}, 0, base);
  EXPECT_ERROR(ocelot::contextSwitch(2, 0), "there is no device 2");
  EXPECT_ERROR(ocelot::contextSwitch(0, 0), "contextSwitch: ");

  const ocelot::PointerMap moved = ocelot::contextSwitch(1, 0);
  EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
  ASSERT_EQ(cudaSetDevice(1), cudaSuccess);
  EXPECT_EQ(moved.at(base), ocelot::variableAddress("m", "base"));
  memory = static_cast<int*>(moved.at(memory));
  ocelot::launch("m", "peek", {1, 1}, memory + 3);
  std::vector<int> values(4);
  EXPECT_EQ(cudaMemcpy(values.data(), memory, 16, cudaMemcpyDefault), cudaSuccess);
  EXPECT_EQ(values, (std::vector{7, 9, 11, 7}));
  EXPECT_EQ(cudaSetDevice(0), cudaSuccess);
}

TEST_F(Api, ClearsErrorsButNotFaults) {
  EXPECT_EQ(cudaSetDevice(9), cudaErrorInvalidDevice);
  ocelot::clearErrors();
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);

  ocelot::registerPTXModule(kFill, "m");
  ocelot::launch("m", "peek", {1, 1}, nullptr);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  ocelot::clearErrors();
  EXPECT_ERROR(filled(), "cudaErrorIllegalAddress");
  ocelot::reset();
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  SetUp();
  EXPECT_EQ(filled(), kFilled);
}

TEST_F(Api, ResetsEveryDevice) {
  void* memory = nullptr;
  ASSERT_EQ(cudaSetDevice(1), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&memory, 4), cudaSuccess);
  ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
  cudaConfigureCall(1, 1);
  ocelot::reset();
  EXPECT_EQ(cudaFree(memory), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(out_), cudaErrorInvalidValue);
  EXPECT_EQ(cudaSetupArgument(2, 0), cudaErrorMissingConfiguration);
}

}  // namespace
