#include "tests/unit/execution/harness.h"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "ocelot/devices/cpu/entry.h"
#include "ocelot/devices/emulator/emulator.h"
#include "ocelot/executive/host/host_device.h"
#include "ocelot/executive/host/host_module.h"
#include "ocelot/parser/parser.h"
#include "ocelot/trace/observer.h"

namespace ocelot::test {
namespace {

using namespace executive;

constexpr uint64_t kScratchBytes = 65536;

/// The JIT's library lies beside the core's.
cpu::CreateEngine findCpuEngine() {
  Dl_info core;
  if (dladdr(reinterpret_cast<void*>(&emulator::createEngine), &core) == 0) return nullptr;
  const auto path = std::filesystem::path(core.dli_fname).replace_filename(cpu::kLibraryName);
  if (!std::filesystem::exists(path)) return nullptr;
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<cpu::CreateEngine>(dlsym(library, cpu::kCreateEngineSymbol));
}

std::shared_ptr<Engine> createEngine(Backend backend) {
  if (backend == Backend::Cpu) return std::shared_ptr<Engine>(findCpuEngine()({}));
  return emulator::createEngine({.optimise = backend == Backend::Emulator});
}

}  // namespace

std::string moduleText(const Job& job) {
  return ".version 8.5\n.target sm_90\n.address_size 64\n" + job.declarations + R"(
.visible .entry test(.param .u64 results, .param .u64 scratch) {
  .reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %t, %b, %v, %r<16>; .reg .b64 %mem, %rd<16>;
  mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mov.u32 %v, 0; ld.param.u64 %mem, [scratch];
)" + job.body +
         R"(
  mov.u32 %r0, %ntid.x; mad.lo.u32 %r0, %b, %r0, %t; ld.param.u64 %rd0, [results];
  mad.wide.u32 %rd0, %r0, 4, %rd0; st.global.u32 [%rd0], %v;
  ret;
}
)";
}

bool isBuilt(Backend backend) { return backend != Backend::Cpu || findCpuEngine() != nullptr; }

std::vector<uint32_t> run(Backend backend, const Job& job) {
  const std::shared_ptr<Engine> engine = createEngine(backend);
  const auto device = std::make_shared<HostDevice>(
      std::make_shared<HostAdapter>(HostSettings{.memoryBytes = uint64_t{1} << 30}, engine));
  Variables managed;
  const auto function =
      device->load(std::make_shared<ir::Module>(parser::parse(moduleText(job))), managed)
          ->findFunction("test");

  const size_t count = size_t{job.blocks} * job.threads;
  const auto results = device->allocate(MemoryKind::Device, count * sizeof(uint32_t));
  const auto scratch = device->allocate(MemoryKind::Device, kScratchBytes);
  const std::span words(reinterpret_cast<uint32_t*>(results->address()), count);
  std::ranges::fill(words, kNoResult);
  std::memset(reinterpret_cast<void*>(scratch->address()), 0, kScratchBytes);

  const std::array addresses = {results->address(), scratch->address()};
  const auto parameters = std::as_bytes(std::span(addresses));
  Launch launch{.kernel = &kernelOf(*function),
                .grid = {job.blocks},
                .block = {job.threads},
                .cluster = {std::max(job.cluster, 1U)},
                .explicitCluster = job.cluster != 0,
                .parameters = {parameters.begin(), parameters.end()},
                .services = device.get(),
                .observers = job.observers};
  trace::Observer silent;
  if (backend == Backend::Observed) launch.observers.push_back(&silent);
  GridRunner({.workers = job.workers}).run(*engine, launch);
  device->printfBuffer().flush();
  return {words.begin(), words.end()};
}

void PrintTo(Backend backend, std::ostream* out) {
  *out << std::array{"emulator", "faithful", "observed", "cpu"}.at(static_cast<size_t>(backend));
}

TEST_P(Results, AreAsExpected) {
  const std::vector<uint32_t> results = run(backend(), testCase().job);
  for (uint32_t thread = 0; thread < results.size(); ++thread) {
    ASSERT_EQ(results[thread], testCase().expected(thread)) << "in thread " << thread;
  }
}

TEST_P(Faults, AreReported) {
  try {
    run(backend(), testCase().job);
    FAIL() << "the kernel ran to its end";
  } catch (const Fault& fault) {
    EXPECT_EQ(fault.kind(), testCase().kind) << fault.what();
    EXPECT_THAT(fault.what(), testing::HasSubstr("kernel test"));
    for (const std::string& part : testCase().says) {
      EXPECT_THAT(fault.what(), testing::HasSubstr(part));
    }
  }
}

}  // namespace ocelot::test
