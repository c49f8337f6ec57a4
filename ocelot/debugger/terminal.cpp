#include "ocelot/debugger/terminal.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <histedit.h>
#include <unistd.h>

#include <cerrno>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cwchar>

#include "hydrazine/text.h"
#include "ocelot/debugger/interrupts.h"

namespace ocelot::debugger {
namespace {

constexpr const char* kPrompt = "(ocelot) ";
constexpr int kHistoryLines = 1000;

/// Empty at the end of input, and when Ctrl-C is pending.
std::optional<char> readByte(int descriptor) {
  while (interrupts::awaitInput(descriptor)) {
    char byte = 0;
    const ssize_t count = read(descriptor, &byte, 1);
    if (count == 1) return byte;
    if (count == 0 || (errno != EINTR && errno != EAGAIN)) break;
  }
  return std::nullopt;
}

/// libedit is loaded when it is first needed, so that nothing else depends on it.
struct Libedit {
  void* library = openLibrary();
  decltype(&el_init) init = find(init, "el_init");
  decltype(&el_end) end = find(end, "el_end");
  decltype(&el_set) set = find(set, "el_set");
  decltype(&el_get) get = find(get, "el_get");
  decltype(&el_source) source = find(source, "el_source");
  decltype(&el_resize) resize = find(resize, "el_resize");
  decltype(&el_gets) gets = find(gets, "el_gets");
  decltype(&history_init) initHistory = find(initHistory, "history_init");
  decltype(&history_end) endHistory = find(endHistory, "history_end");
  decltype(&::history) history = find(history, "history");

  static void* openLibrary() {
    void* debians = dlopen("libedit.so.2", RTLD_NOW | RTLD_LOCAL);
    return debians != nullptr ? debians : dlopen("libedit.so.0", RTLD_NOW | RTLD_LOCAL);
  }

  /// Forgets the library if it lacks the function.
  template <typename Function>
  Function find(Function& /*member*/, const char* name) {
    void* found = library != nullptr ? dlsym(library, name) : nullptr;
    if (found == nullptr) library = nullptr;
    return reinterpret_cast<Function>(found);
  }
};

const Libedit& libedit() {
  static const Libedit kLoaded;
  return kLoaded;
}

/// Lets this thread read and echo UTF-8, whatever locale the program has or has not set.
class UnicodeLocale {
 public:
  UnicodeLocale() {
    static const locale_t kUnicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(kUnicode);
  }
  ~UnicodeLocale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

}  // namespace

class Terminal::Editor {
 public:
  explicit Editor(int descriptor)
      : descriptor_(descriptor), stream_(fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "r+")) {
    const UnicodeLocale locale;
    const Libedit& library = libedit();
    line_ = stream_ != nullptr ? library.init("ocelot", stream_, stream_, stream_) : nullptr;
    if (line_ == nullptr) return;
    history_ = library.initHistory();
    library.history(history_, &event_, H_SETSIZE, kHistoryLines);
    library.history(history_, &event_, H_SETUNIQUE, 1);
    library.set(line_, EL_HIST, library.history, history_);
    library.set(line_, EL_EDITOR, "emacs");
    library.set(line_, EL_PROMPT, +[](EditLine* /*line*/) { return kPrompt; });
    library.set(line_, EL_CLIENTDATA, this);
    library.set(line_, EL_GETCFN, readCharacter);
    library.set(line_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    library.set(line_, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
    library.source(line_, nullptr);
  }
  Editor(const Editor&) = delete;

  ~Editor() {
    if (line_ != nullptr) {
      libedit().end(line_);
      libedit().endHistory(history_);
    }
    if (stream_ != nullptr) static_cast<void>(std::fclose(stream_));
  }

  bool works() const { return line_ != nullptr; }

  std::optional<std::string> readLine() {
    const UnicodeLocale locale;
    libedit().resize(line_);
    // libedit shows the prompt before it leaves canonical mode, which would swallow a quick Ctrl-D.
    libedit().set(line_, EL_PREP_TERM, 1);
    int count = 0;
    const char* typed = libedit().gets(line_, &count);
    static_cast<void>(std::fflush(stream_));
    if (typed == nullptr) return std::nullopt;
    std::string text(hydrazine::trim(typed));
    if (!text.empty()) libedit().history(history_, &event_, H_ENTER, text.c_str());
    return text;
  }

 private:
  /// libedit's own would not notice Ctrl-C, which another thread is sent.
  static int readCharacter(EditLine* line, wchar_t* character) {
    void* editor = nullptr;
    libedit().get(line, EL_CLIENTDATA, &editor);
    std::mbstate_t state{};
    while (const auto byte = readByte(static_cast<Editor*>(editor)->descriptor_)) {
      const size_t result = std::mbrtowc(character, &*byte, 1, &state);
      if (result <= 1) return 1;
      if (result == static_cast<size_t>(-1)) state = {};
    }
    return -1;
  }

  int descriptor_;
  std::FILE* stream_;
  EditLine* line_ = nullptr;
  History* history_ = nullptr;
  HistEvent event_ = {};
};

void writeAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor, text.data(), text.size());
    if (count < 0 && errno != EINTR) return;
    if (count > 0) text.remove_prefix(count);
  }
}

std::unique_ptr<Terminal> Terminal::open() {
  hydrazine::Descriptor file(::open("/dev/tty", O_RDWR | O_CLOEXEC));
  if (file.get() < 0 || tcgetpgrp(file.get()) != getpgrp()) return nullptr;
  return std::make_unique<Terminal>(std::move(file));
}

Terminal::Terminal(hydrazine::Descriptor file) : file_(std::move(file)) {
  const char* kind = std::getenv("TERM");
  if (kind == nullptr || std::string_view(kind) == "dumb" || libedit().library == nullptr) return;
  editor_ = std::make_unique<Editor>(file_.get());
  if (!editor_->works()) editor_.reset();
}

Terminal::~Terminal() = default;

std::optional<std::string> Terminal::readLine() {
  interrupts::take();
  while (true) {
    auto line = editor_ ? editor_->readLine() : readPlainLine();
    if (!interrupts::take()) return line;
    write("Quit\n");
  }
}

std::optional<std::string> Terminal::readPlainLine() const {
  write(kPrompt);
  std::string line;
  while (const auto byte = readByte(file_.get())) {
    if (*byte == '\n') return line;
    line += *byte;
  }
  return std::nullopt;
}

}  // namespace ocelot::debugger
