#include "ocelot/executive/services/device_printf.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <string_view>

#include "hydrazine/bits.h"
#include "ocelot/executive/services/accessor.h"

namespace ocelot::executive {
namespace {

/// Widths and precisions stop here, so that a wild one cannot use up the host's memory.
constexpr int64_t kWidestField = 1 << 20;

/// Checks each conversion of a format, and hands it to the host's printf as CUDA does.
class Formatter {
 public:
  Formatter(const Invocation& invocation, unsigned lane, std::string_view format,
            uint64_t arguments)
      : invocation_(invocation), lane_(lane), rest_(format), nextArgument_(arguments) {}

  FormattedText run() && {
    while (!rest_.empty()) {
      result_.text += take(rest_.find('%'));
      const std::string_view start = rest_;
      if (accept('%') && !convert()) {
        result_.text += start.substr(0, start.size() - rest_.size());
      }
    }
    return std::move(result_);
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view takeAll(std::string_view characters) {
    return take(rest_.find_first_not_of(characters));
  }
  bool accept(char character) { return rest_.starts_with(character) && !take(1).empty(); }

  /// Arguments are packed at their natural alignment.
  template <typename T>
  T argument() {
    const uint64_t address = hydrazine::roundUp(nextArgument_, sizeof(T));
    nextArgument_ = address + sizeof(T);
    ++result_.arguments;
    T value;
    Accessor(invocation_, ir::Space::Generic, AccessKind::Read)
        .locate(lane_, address, sizeof(T))
        .read(&value, sizeof(T));
    return value;
  }

  /// A width or precision; 0 if there is none.
  int number() {
    int64_t value = 0;
    if (accept('*')) {
      value = argument<int32_t>();
    } else {
      const std::string_view digits = takeAll("0123456789");
      std::from_chars(digits.data(), digits.data() + digits.size(), value);
    }
    return static_cast<int>(std::clamp(value, -kWidestField, kWidestField));
  }

  /// Returns false for a conversion that CUDA does not know, which is printed as it stands.
  bool convert() {
    flags_ = takeAll("-+ #0");
    width_ = number();
    precision_ = accept('.') ? number() : -1;
    const std::string_view length = takeAll("hlLjzt");
    const std::string conversion(take(1));
    const auto isOneOf = [&](std::string_view letters) {
      return !conversion.empty() && letters.find(conversion) != std::string_view::npos;
    };
    if (isOneOf("diouxX")) {
      if (length.empty() || length == "h" || length == "hh") {
        print(std::string(length) + conversion, argument<int32_t>());
      } else {
        print("ll" + conversion, argument<long long>());
      }
    } else if (isOneOf("fFeEgGaA")) {
      print(conversion, argument<double>());
    } else if (conversion == "c") {
      print(conversion, argument<int32_t>());
    } else if (conversion == "p") {
      print(conversion, argument<const void*>());
    } else if (conversion == "s") {
      const auto address = argument<uint64_t>();
      const size_t limit = precision_ < 0 ? std::string::npos : precision_;
      print(conversion,
            address == 0 ? "(null)" : readString(invocation_, lane_, address, limit).c_str());
    } else if (conversion == "%") {
      result_.text += '%';
    } else {
      return false;
    }
    return true;
  }

  template <typename T>
  void print(const std::string& conversion, T value) {
    const std::string format = "%" + std::string(flags_) + "*.*" + conversion;
    const int size = std::snprintf(nullptr, 0, format.c_str(), width_, precision_, value);
    std::string text(std::max(size, 0), '\0');
    static_cast<void>(
        std::snprintf(text.data(), text.size() + 1, format.c_str(), width_, precision_, value));
    result_.text += text;
  }

  const Invocation& invocation_;
  unsigned lane_;
  std::string_view rest_;
  uint64_t nextArgument_;
  FormattedText result_;
  /// Of the conversion in hand. A negative precision is none.
  std::string_view flags_;
  int width_ = 0;
  int precision_ = -1;
};

}  // namespace

std::string readString(const Invocation& invocation, unsigned lane, uint64_t address,
                       size_t limit) {
  Accessor accessor(invocation, ir::Space::Generic, AccessKind::Read);
  std::string text;
  while (text.size() < limit) {
    const auto character = static_cast<char>(*accessor.locate(lane, address + text.size(), 1).data);
    if (character == '\0') {
      break;
    }
    text += character;
  }
  return text;
}

FormattedText formatDeviceText(const Invocation& invocation, unsigned lane, uint64_t format,
                               uint64_t arguments) {
  return Formatter(invocation, lane, readString(invocation, lane, format), arguments).run();
}

}  // namespace ocelot::executive
