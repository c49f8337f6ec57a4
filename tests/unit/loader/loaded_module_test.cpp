#include "ocelot/executive/loaded_module.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "ocelot/executive/address_map.h"
#include "ocelot/executive/fault.h"
#include "ocelot/parser/parser.h"

namespace ocelot::executive {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Hands out host memory that is not zero. No kernel runs here, so constants may lie anywhere.
struct Allocator : VariableAllocator {
  uint64_t allocate(Kind, uint64_t bytes, uint32_t, std::string_view name) override {
    if (name == "refused") throw hydrazine::Error("no room");
    std::vector<uint8_t> memory(bytes, 0xcc);
    const auto address = reinterpret_cast<uint64_t>(memory.data());
    live[address] = std::move(memory);
    return address;
  }
  void release(Kind, uint64_t address) noexcept override { live.erase(address); }

  std::map<uint64_t, std::vector<uint8_t>> live;
};

class Loader : public testing::Test {
 protected:
  std::unique_ptr<LoadedModule> load(const std::string& text, LoadOptions options = {}) {
    const std::string header = ".version 8.3\n.target sm_90\n.address_size 64\n";
    return std::make_unique<LoadedModule>(
        std::make_shared<ir::Module>(parser::parse(header + text)), allocator_, options);
  }

  template <typename T>
  static T valueOf(const LoadedModule& module, std::string_view name, size_t index = 0) {
    T value;
    std::memcpy(&value, reinterpret_cast<const T*>(module.findVariable(name)->address) + index,
                sizeof value);
    return value;
  }

  /// The instruction with this mnemonic; the first after `skip` others.
  static const ir::Instruction& find(const BoundFunction& function, const std::string& mnemonic,
                                     unsigned skip = 0) {
    for (const ir::BasicBlock& block : function.code.blocks) {
      for (const ir::Instruction& instruction : block.instructions) {
        if (instruction.mnemonic->text == mnemonic && skip-- == 0) return instruction;
      }
    }
    throw std::logic_error("no " + mnemonic);
  }

  static uint64_t immediate(const ir::Instruction& instruction, unsigned operand) {
    EXPECT_TRUE(instruction.operands.at(operand).isImmediate());
    return instruction.operands[operand].value;
  }

  Allocator allocator_;
};

TEST_F(Loader, MakesOnlyTheKernelsThatAreAskedFor) {
  const auto module = load(".entry used() { ret; } .entry unused() { ret; }");
  const Kernel* used = module->findKernel("used");
  EXPECT_THAT(module->kernelsInUse(), ElementsAre(used));
}

TEST_F(Loader, InitialisesVariablesAndReleasesThem) {
  auto module = load(R"(
      .global .u16 some[4] = {1, 2};
      .const .u32 constant = 7;
      .global .attribute(.managed) .u32 managed;
      .global .u64 pointers[3] = {some + 2, constant, generic(constant)};
      .global .u8 second[1] = {0xFF00(some)};
      .shared .u32 shared;)");
  const uint64_t some = module->findVariable("some")->address;
  const uint64_t constant = module->findVariable("constant")->address;
  EXPECT_EQ(valueOf<uint64_t>(*module, "some"), 0x20001);
  EXPECT_EQ(valueOf<uint32_t>(*module, "constant"), 7);
  EXPECT_EQ(valueOf<uint64_t>(*module, "pointers", 0), some + 2);
  EXPECT_EQ(valueOf<uint64_t>(*module, "pointers", 1), constant - kConstantWindow);
  EXPECT_EQ(valueOf<uint64_t>(*module, "pointers", 2), constant);
  EXPECT_EQ(valueOf<uint8_t>(*module, "second"), uint8_t(some >> 8));
  EXPECT_EQ(module->findVariable("pointers")->bytes, 24);
  EXPECT_EQ(module->findVariable("managed")->kind, VariableAllocator::Kind::Managed);
  EXPECT_FALSE(module->findVariable("shared"));
  EXPECT_FALSE(module->findVariable("absent"));
  module.reset();
  EXPECT_TRUE(allocator_.live.empty());
}

TEST_F(Loader, ReleasesWhatItHasWhenLoadingFails) {
  EXPECT_THROW(load(".global .u32 first; .global .u32 refused;"), hydrazine::Error);
  EXPECT_TRUE(allocator_.live.empty());
}

TEST_F(Loader, RefusesShortAddresses) {
  const auto module = std::make_shared<ir::Module>(
      parser::parse(".version 6.0\n.target sm_50\n.address_size 32\n.entry k() { ret; }"));
  EXPECT_THAT([&] { LoadedModule loaded(module, allocator_); },
              ThrowsMessage<hydrazine::Error>(HasSubstr(".address_size 32")));
}

TEST_F(Loader, FailsOnlyTheKernelsThatReachAnUndefinedVariable) {
  const auto module = load(R"(
      .extern .global .u32 nowhere;
      .global .u64 pointer = nowhere;
      .func f() { st.global.u32 [nowhere], 1; ret; }
      .entry calls() { call f, (); ret; }
      .entry points() { .reg .b64 a; ld.global.u64 a, [pointer]; ret; }
      .entry fine() { ret; })");
  for (const Preparation preparation : {Preparation::Faithful, Preparation::Optimised}) {
    for (const char* name : {"calls", "points"}) {
      EXPECT_THAT([&] { module->findKernel(name)->entry(preparation); },
                  ThrowsMessage<Fault>(HasSubstr("'nowhere' is declared but not defined")));
    }
    EXPECT_NO_THROW(module->findKernel("fine")->entry(preparation));
  }
}

TEST_F(Loader, RefusesTextureReferencesByName) {
  const auto module = load(R"(
      .global .texref image;
      .entry inModule() { .reg .b32 w; txq.width.b32 w, [image]; ret; }
      .entry inParameter(.param .texref image) { .reg .b32 w; txq.width.b32 w, [image]; ret; })");
  for (const char* name : {"inModule", "inParameter"}) {
    const Kernel& kernel = *module->findKernel(name);
    EXPECT_THAT([&] { kernel.entry(Preparation::Faithful); },
                ThrowsMessage<Fault>(HasSubstr("image")));
  }
}

TEST_F(Loader, GivesFunctionsAddressesThatNoOtherModuleHas) {
  const std::string text = R"(
      .extern .func undefined();
      .func f() { ret; }
      .entry _Z1ki(.param .u32 n) { ret; }
      .global .u64 table[3] = {f, _Z1ki, undefined};)";
  auto first = load(text);
  const auto second = load(text);
  const Kernel& kernel = *second->findKernel("_Z1ki");
  const auto entry = [](const auto& module, size_t i) {
    return valueOf<uint64_t>(*module, "table", i);
  };
  EXPECT_EQ(kernel.displayName(), "k(int)");
  EXPECT_EQ(second->findKernel("f"), nullptr);

  EXPECT_EQ(kernel.functionAt(entry(second, 0)), 1);
  for (const uint64_t wrong :
       {uint64_t{0}, entry(second, 0) + 1, entry(second, 1), entry(first, 0)}) {
    EXPECT_THROW(kernel.functionAt(wrong), Fault);
  }
  EXPECT_THAT([&] { kernel.functionAt(entry(second, 2)); },
              ThrowsMessage<Fault>(HasSubstr("'undefined'")));

  EXPECT_EQ(LoadedModule::kernelAt(entry(second, 1)), &kernel);
  EXPECT_EQ(LoadedModule::kernelAt(entry(second, 0)), nullptr);
  const uint64_t unloaded = entry(first, 1);
  first.reset();
  EXPECT_EQ(LoadedModule::kernelAt(unloaded), nullptr);
}

TEST_F(Loader, LaysOutOnlyTheSharedMemoryThatAKernelCanReach) {
  const auto module = load(R"(
      .shared .b8 unused[1000];
      .shared .b8 own[3];
      .shared .align 8 .b8 behindPointer[9];
      .extern .shared .align 64 .b8 dynamic[];
      .func f() { st.shared.u8 [behindPointer], 0; ret; }
      .global .u64 table = f;
      .entry direct() { st.shared.u8 [own+2], 0; ret; }
      .entry indirect() {
        .reg .b64 to; P: .callprototype _ ();
        st.u8 [own], 0; st.shared.u8 [dynamic], 0; call to, (), P; ret;
      })");
  const Kernel& direct = *module->findKernel("direct");
  EXPECT_EQ(LoadedModule::resourcesOf(direct).staticSharedBytes, 3);
  EXPECT_EQ(immediate(find(direct.entry(Preparation::Faithful), "st.shared.u8"), 0), 1024 + 2);
  EXPECT_FALSE(direct.usesStack());

  const Kernel& indirect = *module->findKernel("indirect");
  const BoundFunction& entry = indirect.entry(Preparation::Faithful);
  EXPECT_EQ(LoadedModule::resourcesOf(indirect).staticSharedBytes, 17);
  EXPECT_EQ(indirect.dynamicSharedOffset(), 1024 + 64);
  EXPECT_EQ(immediate(find(entry, "st.u8"), 0), kSharedWindow + 1024);
  EXPECT_EQ(immediate(find(entry, "st.shared.u8"), 0), 1024 + 64);
  EXPECT_EQ(immediate(find(indirect.function(0, Preparation::Optimised), "st.shared.u8"), 0),
            1024 + 8);
  EXPECT_TRUE(indirect.usesStack());
}

TEST_F(Loader, LaysOutParameters) {
  const auto module = load(R"(
      .entry k(.param .u8 a, .param .align 16 .b8 b[20], .param .u64 c) {
        .reg .b64 v; ld.param.u64 v, [b+8]; ret;
      })");
  const Kernel& kernel = *module->findKernel("k");
  EXPECT_THAT(kernel.parameters(),
              ElementsAre(FieldsAre(0, 1), FieldsAre(16, 20), FieldsAre(40, 8)));
  EXPECT_EQ(LoadedModule::resourcesOf(kernel).parameterBytes, 48);
  EXPECT_EQ(immediate(find(kernel.entry(Preparation::Optimised), "ld.param.u64"), 1), 24);
  EXPECT_EQ(kernel.localBytes(), 0);
}

constexpr const char* kCalls = R"(
    .func (.param .b32 y) f(.param .b64 x) {
      .local .align 4 .b8 array[40]; .reg .b64 a, i; .reg .b32 v;
      ld.param.b64 i, [x]; mov.u64 a, array; add.u64 a, a, i; ld.local.u32 v, [a];
      st.param.b32 [y], v; ret;
    }
    .entry k() {
      .local .align 8 .b8 own[16]; .reg .b64 a; .reg .b32 v;
      cvta.local.u64 a, own;
      { .param .b64 x; .param .b32 y; st.param.b64 [x], a; call (y), f, (x); ld.param.b32 v, [y]; }
      { .param .b64 x; .param .b32 y; st.param.b64 [x], a; call (y), f, (x); ld.param.b32 v, [y]; }
      ret;
    })";

TEST_F(Loader, PassesArgumentsInFramesThatCallsShare) {
  const auto module = load(kCalls);
  const Kernel& kernel = *module->findKernel("k");
  const BoundFunction& entry = kernel.entry(Preparation::Faithful);
  EXPECT_EQ(&entry, &kernel.entry(Preparation::Faithful));
  EXPECT_EQ(entry.frameBytes, 32);
  for (const unsigned call : {0, 1}) {
    const std::vector<ir::Operand>& operands = find(entry, "call", call).operands;
    EXPECT_EQ(std::pair(operands[0].value, operands[0].id), std::pair(24L, 4U));
    EXPECT_EQ(std::pair(operands[2].value, operands[2].id), std::pair(16L, 8U));
    EXPECT_EQ(immediate(find(entry, "st.local.b64", call), 0), 16);
  }

  const BoundFunction& callee = kernel.function(0, Preparation::Faithful);
  EXPECT_THAT(callee.parameters, ElementsAre(FieldsAre(0, 8)));
  EXPECT_THAT(callee.results, ElementsAre(FieldsAre(8, 4)));
  const ir::Instruction& first = callee.code.blocks[0].instructions[0];
  EXPECT_EQ(first.operands[1].special(), ir::Special::FrameBase);
  const ir::Operand& result = find(callee, "st.local.b32").operands[0];
  EXPECT_EQ(std::pair(result.id, result.value), std::pair(first.operands[0].id, 8L));

  EXPECT_EQ(kernel.localBytes(), entry.frameBytes + callee.frameBytes);
  EXPECT_EQ(LoadedModule::resourcesOf(kernel).localBytes, 16 + 40);
  EXPECT_FALSE(kernel.usesStack());
}

TEST_F(Loader, InlinedCallsShareTheirLocalMemory) {
  const auto module = load(kCalls);
  const BoundFunction& entry = module->findKernel("k")->entry(Preparation::Optimised);
  EXPECT_THROW(find(entry, "call"), std::logic_error);
  EXPECT_EQ(entry.frameBytes, 64);
}

TEST_F(Loader, KnowsWhichKernelsNeedAStack) {
  const auto module = load(R"(
      .func again() { call again, (); ret; }
      .entry recurses() { call again, (); ret; }
      .entry allocates() { .reg .b64 a; alloca.u64 a, 8; ret; })");
  EXPECT_TRUE(module->findKernel("recurses")->usesStack());
  EXPECT_TRUE(module->findKernel("allocates")->usesStack());
}

TEST_F(Loader, FusesInBothPreparationsUnlessToldNotTo) {
  const std::string text = R"(
      .global .f32 g;
      .entry k() { .reg .f32 v; ld.f32 v, [g]; mul.f32 v, v, v; add.f32 v, v, 1.0; st.f32 [g], v; ret; })";
  for (const Preparation preparation : {Preparation::Faithful, Preparation::Optimised}) {
    EXPECT_NO_THROW(find(load(text)->findKernel("k")->entry(preparation), "fma.rn.f32"));
    EXPECT_NO_THROW(find(
        load(text, {.fuseMultiplyAdd = false})->findKernel("k")->entry(preparation), "mul.f32"));
  }
}

}  // namespace
}  // namespace ocelot::executive
