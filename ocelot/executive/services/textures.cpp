#include "hydrazine/bits.h"
#include "ocelot/executive/services/accessor.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/executive/services/texture_objects.h"
#include "ocelot/semantics/lanes.h"
#include "ocelot/semantics/numerics.h"
#include "ocelot/semantics/texture/in_lanes.h"

namespace ocelot::executive {
namespace {

using semantics::Geometry;
using semantics::LevelChoice;
using semantics::Texel;
using semantics::Texture;

enum class Method : uint8_t { Sample, Index, Gather };

/// The operands are named by their index, which is 0 for those that are absent.
struct Form {
  static constexpr bool kIsDetail = true;
  NamedGeometry named;
  Method method = Method::Sample;
  LevelChoice levelChoice : 2 = LevelChoice::Base;
  uint8_t channel : 2 = 0;
  /// It has four 32-bit results, and nothing that `semantics::LaneFetch` lacks.
  bool isPlain : 1 = false;
  uint8_t handle = 0;
  /// The level, or the first gradient.
  uint8_t level = 0;
  uint8_t secondGradient = 0;
  uint8_t offset = 0;
};

/// One lane's fetch.
class Fetcher final : public semantics::TexelMemory {
 public:
  Fetcher(const Invocation& invocation, Form form, Accessor& accessor, unsigned lane)
      : invocation_(invocation), form_(form), accessor_(accessor), lane_(lane) {}

  Texel fetch() {
    const Texture& texture = objectOf(invocation_, TextureUse::Texture, form_.handle, lane_);
    if (form_.method == Method::Index) return sample(texture, indexedFetch(), *this);
    if (form_.method == Method::Gather) return gather(texture, floatFetch(), form_.channel, *this);
    if (form_.levelChoice == LevelChoice::FromGradients && texture.sampler.maxAnisotropy > 1) {
      throwFault(FaultKind::Unsupported, *invocation_.group, lane_,
                 "needs anisotropic filtering (maxAnisotropy above 1), which is not supported");
    }
    return sample(texture, floatFetch(), *this);
  }

  /// Fetches for all lanes at once if they name this lane's texture. Returns those that are left.
  LaneMask fetchTogether() {
    if (!namesOneHandle()) return invocation_.mask;
    semantics::LaneFetch fetch = {.geometry = geometry(), .indexed = form_.method == Method::Index};
    for (unsigned i = 0; i < form_.named.coordinates(); ++i)
      fetch.coordinates[i] = invocation_.operands[firstCoordinate() + i];
    if (form_.named.layered) fetch.layer = invocation_.operands[form_.handle + 1];
    std::copy_n(invocation_.operands, fetch.results.size(), fetch.results.begin());
    const Texture& texture = objectOf(invocation_, TextureUse::Texture, form_.handle, lane_);
    if (invocation_.watcher != nullptr) return sampleWatched(texture, fetch);
    return sampleInLanes(texture, fetch, invocation_.mask, *this);
  }

  const std::byte* locate(uint64_t address, unsigned bytes) override {
    return accessor_.locate(lane_, address, bytes).data;
  }
  const std::byte* tryLocate(uint64_t address, uint64_t bytes) override {
    return accessor_.tryLocate(address, bytes);
  }

 private:
  template <typename T>
  T read(unsigned operand) const {
    return semantics::readLane<T>(invocation_.operands[operand], lane_);
  }

  template <typename T>
  std::array<T, 3> readVector(unsigned first) const {
    std::array<T, 3> vector = {};
    for (unsigned i = 0; i < form_.named.coordinates(); ++i) vector[i] = read<T>(first + i);
    return vector;
  }

  /// Reports the first texel of every lane as one event, then the second, and so on.
  LaneMask sampleWatched(const Texture& texture, semantics::LaneFetch fetch) const {
    const Invocation unwatched = invocation_.unwatched();
    Accessor accessor(unwatched, ir::Space::Global, AccessKind::Read);
    Fetcher memory(unwatched, form_, accessor, lane_);
    semantics::TexelReads reads;
    fetch.reads = &reads;
    const LaneMask left = sampleInLanes(texture, fetch, invocation_.mask, memory);

    const uint64_t image = texture.levels.front().address;
    const uint32_t bytes = texture.format.bytes();
    std::array<trace::Access, semantics::kWarpSize> accesses;
    for (const semantics::TexelReads::Tap& tap : reads.taps) {
      size_t count = 0;
      for (const unsigned lane : hydrazine::SetBits{tap.lanes & invocation_.mask & ~left}) {
        accesses[count++] = {.address = image + tap.offsets[lane],
                             .bytes = bytes,
                             .lane = static_cast<uint8_t>(lane)};
      }
      if (count != 0) invocation_.watcher->watch(std::span(accesses).first(count));
    }
    return left;
  }

  bool namesOneHandle() const {
    if (invocation_.instruction->operands[form_.handle].isImmediate()) return true;
    const auto* handles = static_cast<const uint64_t*>(invocation_.operands[form_.handle]);
    // Idle lanes mostly hold it too, and a loop over all is quicker.
    uint64_t differences = 0;
    const unsigned lanes = invocation_.mask >> kWarpSize / 2 != 0 ? kWarpSize : kWarpSize / 2;
    for (unsigned lane = 0; lane < lanes; ++lane) differences |= handles[lane] ^ handles[lane_];
    if (differences == 0) return true;
    for (const unsigned lane : hydrazine::SetBits{invocation_.mask}) {
      if (handles[lane] != handles[lane_]) return false;
    }
    return true;
  }

  Geometry geometry() const {
    const bool ofBuffer = form_.method == Method::Index && form_.named.geometry == Geometry::Line &&
                          !form_.named.layered;
    return ofBuffer ? Geometry::Buffer : form_.named.geometry;
  }
  uint32_t layer() const { return form_.named.layered ? read<uint32_t>(form_.handle + 1) : 0; }
  unsigned firstCoordinate() const { return form_.handle + (form_.named.layered ? 2 : 1); }

  std::array<int, 3> offset() const {
    if (form_.offset == 0) return {};
    const unsigned bits = form_.method == Method::Gather ? 6 : 4;
    std::array<int, 3> offset = readVector<int>(form_.offset);
    for (int& part : offset) part = static_cast<int>(hydrazine::signExtend(part, bits));
    return offset;
  }

  semantics::Fetch floatFetch() const {
    semantics::Fetch fetch = {.geometry = form_.named.geometry,
                              .coordinates = readVector<float>(firstCoordinate()),
                              .layer = layer(),
                              .offset = offset(),
                              .levelChoice = form_.levelChoice};
    if (form_.levelChoice == LevelChoice::Explicit) fetch.level = read<float>(form_.level);
    if (form_.levelChoice == LevelChoice::FromGradients) {
      fetch.gradients = {readVector<float>(form_.level), readVector<float>(form_.secondGradient)};
    }
    return fetch;
  }

  semantics::IndexedFetch indexedFetch() const {
    semantics::IndexedFetch fetch = {
        .geometry = geometry(),
        .layer = layer(),
        .level = form_.levelChoice == LevelChoice::Explicit ? read<uint32_t>(form_.level) : 0};
    std::ranges::transform(readVector<int>(firstCoordinate()), offset(), fetch.coordinates.begin(),
                           [](int64_t at, int64_t by) { return at + by; });
    return fetch;
  }

  const Invocation& invocation_;
  Form form_;
  Accessor& accessor_;
  unsigned lane_;
};

Texel convert(const Texel& texel, ir::Type type) {
  const auto half = [&](size_t channel) -> uint32_t {
    return semantics::roundTo<semantics::Half>(semantics::fromBits<float>(texel[channel])).bits;
  };
  if (type == ir::Type::F16) return {half(0), half(1), half(2), half(3)};
  if (type == ir::Type::F16x2) return {half(0) | half(1) << 16, half(2) | half(3) << 16};
  return texel;
}

void fetchTexels(const Invocation& invocation, uint64_t detail) {
  const auto form = semantics::unpackDetail<Form>(detail);
  const ir::Mnemonic& mnemonic = *invocation.instruction->mnemonic;
  Accessor accessor(invocation, ir::Space::Global, AccessKind::Read);
  LaneMask left = invocation.mask;
  if (form.isPlain && left != 0)
    left = Fetcher(invocation, form, accessor, std::countr_zero(left)).fetchTogether();
  for (const unsigned lane : hydrazine::SetBits{left}) {
    const Texel texel = convert(Fetcher(invocation, form, accessor, lane).fetch(), mnemonic.type());
    for (unsigned i = 0; i < form.handle; ++i) {
      // A predicate after the channels says that the texels are resident, as they always are.
      semantics::writeLane(invocation.operands[i], lane, i < mnemonic.vectorSize ? texel[i] : 1);
    }
  }
}

uint8_t indexOf(const ir::Instruction& instruction, unsigned position) {
  return instruction.at(position).data() - instruction.operands.data();
}

}  // namespace

std::optional<Service> findTextureService(const ir::Instruction& instruction) {
  const ir::Opcode opcode = instruction.opcode();
  if (opcode != ir::Opcode::Tex && opcode != ir::Opcode::Tld4) return std::nullopt;
  const auto named = geometryOf(instruction);
  // CUDA has no sampler objects to go with a texture.
  const bool namesSampler = ir::bitsOf(instruction.at(1)[1].type) == 64;
  if (!named || namesSampler) return std::nullopt;

  Form form = {.named = *named, .handle = static_cast<uint8_t>(handleOperand(instruction))};
  if (instruction.type(1) == ir::Type::S32) form.method = Method::Index;
  if (opcode == ir::Opcode::Tld4) {
    form.method = Method::Gather;
    if (instruction.has("g")) form.channel = 1;
    if (instruction.has("b")) form.channel = 2;
    if (instruction.has("a")) form.channel = 3;
  }
  unsigned position = 2;
  if (instruction.has("level")) {
    form.levelChoice = LevelChoice::Explicit;
    form.level = indexOf(instruction, position++);
  } else if (instruction.has("grad")) {
    if (form.method == Method::Index) return std::nullopt;
    form.levelChoice = LevelChoice::FromGradients;
    form.level = indexOf(instruction, position++);
    form.secondGradient = indexOf(instruction, position++);
  }
  // A depth to compare with may follow. It has no effect on a GPU, as no CUDA sampler compares.
  const auto next = instruction.at(position);
  if (!next.empty() && next.front().type != ir::Type::F32) {
    form.offset = indexOf(instruction, position);
  }
  // A level makes no difference to a filtered texture that has only one.
  const bool needsLevel =
      form.levelChoice == LevelChoice::FromGradients ||
      (form.levelChoice == LevelChoice::Explicit && form.method == Method::Index);
  form.isPlain = form.method != Method::Gather && !needsLevel && form.offset == 0 &&
                 form.handle == 4 && ir::bitsOf(instruction.type()) == 32 &&
                 instruction.mnemonic->vectorSize == 4 &&
                 ir::bitsOf(instruction.operands[form.handle].type) == 64;
  return Service{fetchTexels, semantics::packDetail(form)};
}

}  // namespace ocelot::executive
