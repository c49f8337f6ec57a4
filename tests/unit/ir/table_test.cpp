#include <gmock/gmock.h>

#include <thread>

#include "hydrazine/error.h"
#include "ocelot/ir/builder.h"
#include "ocelot/ir/names.h"
#include "ocelot/ir/printer.h"
#include "ocelot/ir/verifier.h"
#include "ocelot/parser/parser.h"
#include "tests/unit/ir/examples.h"

namespace ocelot::ir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Mnemonic, DescribesItsWords) {
  const Mnemonic& load = mnemonic("ld.relaxed.gpu.shared::cta.v4.f32");
  EXPECT_EQ(load.opcode, Opcode::Ld);
  EXPECT_THAT(load.words, ElementsAre("relaxed", "gpu", "shared::cta", "v4", "f32"));
  EXPECT_EQ(load.type(), Type::F32);
  EXPECT_EQ(load.space(), Space::Shared);
  EXPECT_EQ(load.vectorSize, 4U);
  EXPECT_TRUE(load.has("gpu"));
  EXPECT_FALSE(load.has("sat"));
  EXPECT_THROW(load.has("relaxd"), std::logic_error);
}

TEST(Mnemonic, TakesModifiersInAnyOrder) {
  for (const char* text : {"vote.sync.ballot.b32", "vote.ballot.sync.b32", "add.f32.sat.rn",
                           "atom.add.release.gpu.u32", "atom.global.sys.add.u32"}) {
    EXPECT_NE(mnemonic(text).opcode, Opcode::Unsupported) << text;
  }
}

TEST(Mnemonic, NamesTheWordAtFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"ad.u32", "unknown instruction 'ad.u32'"},
      {"add.u33", "unknown modifier '.u33'"},
      {"add.sat.u32", "illegal modifier '.sat'"},
      {"add.ftz.f64", "illegal modifier '.ftz'"},
      {"mul.s32", "missing .hi or .lo"},
      {"add..u32", "malformed"},
      {"", "malformed"},
      {"st.const.u32", "illegal modifier '.const'"},
      {"cvt.rzi.f32.s32", "cvt.rzi.f32.s32"},
      {"cp.async.ca.global.shared", "cp.async.ca.global.shared"},
      {"mma.sync.aligned.m16n8k8.col.row.f16.f16.f16.f16", "illegal modifier"},
      {"wgmma.frobnicate", "wgmma.frobnicate"},
  };
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { mnemonic(entry.first); },
                ThrowsMessage<hydrazine::Error>(HasSubstr(entry.second)));
  }
}

TEST(Mnemonic, HasExactEffects) {
  constexpr unsigned kUpdates = ReadsMemory | WritesMemory;
  const std::pair<const char*, unsigned> cases[] = {
      {"mov.u32", 0},
      {"addc.cc.u32", 0},
      {"cvta.to.global.u64", 0},
      {"ld.param.u32", ReadsMemory},
      {"ld.const.u32", ReadsMemory},
      {"ld.global.nc.cg.f32", ReadsMemory},
      {"ld.global.cg.u32", ReadsMemory | Observes},
      {"ld.volatile.shared.u32", ReadsMemory | Observes | SeesWarp},
      {"ld.relaxed.gpu.u32", ReadsMemory | Observes},
      {"ld.acquire.gpu.u32", ReadsMemory | Observes | Ordered},
      {"st.volatile.u32", WritesMemory | SeesWarp},
      {"st.release.sys.u32", WritesMemory | Ordered},
      {"atom.cas.b32", kUpdates | Observes},
      {"red.add.u32", kUpdates},
      {"mbarrier.try_wait.parity.b64", ReadsMemory | Observes},
      {"bar.sync", Synchronises},
      {"barrier.cluster.arrive", Synchronises},
      {"bar.warp.sync", Collective | SeesWarp},
      {"ldmatrix.sync.aligned.m8n8.x1.b16", Collective | SeesWarp | ReadsMemory},
      {"shfl.idx.b32", SeesWarp},
      {"activemask.b32", SeesWarp},
      {"trap", Terminates},
      {"call.uni", Ordered},
      {"wgmma.fence.sync.aligned", Ordered},
  };
  for (const auto& [text, effects] : cases) EXPECT_EQ(mnemonic(text).effects, effects) << text;
}

TEST(Mnemonic, GivesEarlySpellingsTheirImpliedModifiers) {
  EXPECT_THAT(mnemonic("mad.f32").words, ElementsAre("f32", "rn"));
  EXPECT_THAT(mnemonic("div.f32").words, ElementsAre("f32", "approx", "ftz"));
}

TEST(Mnemonic, KnowsWhatOcelotDoesNotExecute) {
  for (const char* text :
       {"wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16",
        "tcgen05.ld.sync.aligned.16x64b.x1.b32",
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes",
        "multimem.st.relaxed.sys.global.f32", "cvt.rn.satfinite.e2m1x2.f32", "add.rn.f32x2",
        "ld.global.v8.f32"}) {
    EXPECT_EQ(mnemonic(text).opcode, Opcode::Unsupported) << text;
  }
}

TEST(Mnemonic, IsOneObjectForAllThreads) {
  std::vector<const Mnemonic*> found(4);
  {
    std::vector<std::jthread> threads;
    for (const Mnemonic*& result : found) {
      threads.emplace_back([&result] { result = &mnemonic("mad24.hi.sat.s32"); });
    }
  }
  EXPECT_THAT(found, testing::Each(&mnemonic("mad24.hi.sat.s32")));
}

TEST(Table, EveryRowParsesVerifiesAndPrints) {
  for (const Row& row : Table::instance().rows()) {
    SCOPED_TRACE(row.spelling);
    std::string body;
    for (const std::string& spelling : test::sampleOf(test::spellingsOf(row), 8)) {
      const Mnemonic& found = mnemonic(spelling);
      // An earlier row that accepted the spelling would hide this one's properties.
      ASSERT_EQ(found.effects, row.effects) << spelling;
      ASSERT_EQ(found.opcode != Opcode::Unsupported, row.supported) << spelling;
      if (found.opcode == Opcode::Call) continue;
      for (const Form* form : found.forms) body += test::exampleOf(found, *form);
    }
    const Module module = parser::parse(test::exampleModule(body));
    verify(module);
    const std::string printed = print(module);
    ASSERT_EQ(print(parser::parse(printed)), printed);
  }
}

TEST(Special, NamesRoundTrip) {
  for (int i = 0; i <= static_cast<int>(Special::EnvReg31); ++i) {
    const auto special = static_cast<Special>(i);
    EXPECT_EQ(specialNamed(nameOf(special)) == special, special != Special::FrameBase);
  }
  EXPECT_EQ(nameOf(Special::Pm7Wide), "%pm7_64");
  EXPECT_EQ(nameOf(Special::ClusterNctaidZ), "%cluster_nctaid.z");
}

TEST(Builder, CompletesOperandsFromTheTable) {
  Function function;
  const Operand wide = Operand::reg(function.addRegister(Type::B64));
  const Operand narrow = Operand::reg(function.addRegister(Type::B32));
  const auto product =
      makeInstruction(function, "mul.wide.s32", {wide, narrow, Operand::immediate(-1)});
  EXPECT_TRUE(product.operands[0].written);
  EXPECT_EQ(product.operands[0].type, Type::S64);
  EXPECT_EQ(product.at(2).front().value, 0xFFFFFFFF);

  const auto move = makeInstruction(function, "mov.f32", {narrow, Operand::immediate(0x3F800000)});
  EXPECT_EQ(print({}, function, move), "mov.f32 %t$1, 0f3F800000;");

  const auto first = makeInstruction(function, "add.cc.u32", {narrow, narrow, narrow});
  const auto second = makeInstruction(function, "addc.u32", {narrow, narrow, narrow});
  EXPECT_EQ(first.operands.back().id, second.operands.back().id);
  EXPECT_THROW(makeInstruction(function, "mov.u32", {wide, narrow}), hydrazine::Error);
}

TEST(Verifier, FindsEachKindOfDamage) {
  using Code = std::vector<Instruction>;
  const std::pair<void (*)(Code&), const char*> cases[] = {
      {[](Code& code) { code[0].operands[1].id = 99; }, "does not exist"},
      {[](Code& code) { code[0].operands[0].written = false; }, "read or written"},
      {[](Code& code) { code[0].operands[1].type = Type::S64; }, "wrong type"},
      {[](Code& code) { code[0].operands[2].value = -1; }, "wider than its type"},
      {[](Code& code) { code[0].operands.pop_back(); }, "carry flag is missing"},
      {[](Code& code) { code[0].guard = Guard{0}; }, "not a predicate, at @%r0 add.cc.u32"},
      {[](Code& code) { code[0].mnemonic = &mnemonic("not.b32"); }, "wrong number of operands"},
      {[](Code& code) { std::swap(code[0], code[1]); }, "after its terminator"},
      {[](Code& code) { code.pop_back(); }, "falls off"},
  };
  for (const auto& [damage, message] : cases) {
    Module module = parser::parse(
        ".version 9.0 .target sm_90 .entry k() { .reg .b32 %r<2>; add.cc.u32 %r0, %r1, 1; }");
    verify(module);
    damage(module.functions[0].blocks[0].instructions);
    EXPECT_THAT([&] { verify(module); }, ThrowsMessage<hydrazine::Error>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace ocelot::ir
