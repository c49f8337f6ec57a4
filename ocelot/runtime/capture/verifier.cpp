#include "ocelot/runtime/capture/verifier.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/loading/stand_ins.h"

namespace ocelot::runtime::capture {
namespace {

using hydrazine::Descriptor;

/// Moves a descriptor above those that the new process is given, so that none replaces another.
Descriptor outOfTheWay(const Descriptor& descriptor) {
  return Descriptor(fcntl(descriptor.get(), F_DUPFD_CLOEXEC, kServedFile + 1));
}

[[noreturn]] void failToVerify(std::string_view step, int error) {
  throw hydrazine::Error(fmt::format("cannot {}: {}", step, std::strerror(error)));
}

}  // namespace

Verifier::Verifier(DeviceKind device, const Settings& settings)
    : device_(device),
      tolerance_(settings.tolerance),
      file_(outOfTheWay(hydrazine::createMemoryFile("ocelot-capture", 0))),
      messages_(outOfTheWay(hydrazine::createMemoryFile("ocelot-messages", 0))) {
  fcntl(messages_.get(), F_SETFL, O_APPEND);
}

std::string_view Verifier::deviceName() const {
  if (device_ == DeviceKind::Nvidia) return "nvidia";
  return device_ == DeviceKind::Cpu ? "cpu" : "emulator";
}

int Verifier::emptyFile() {
  if (ftruncate(file_.get(), 0) != 0) failToVerify("empty a file in memory", errno);
  return file_.get();
}

void Verifier::startProcess() {
  int ends[2] = {-1, -1};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    failToVerify("make a socket", errno);
  }
  Descriptor ours(ends[0]);
  const Descriptor theirs = outOfTheWay(Descriptor(ends[1]));

  // What its kernels print goes nowhere, since the first device has printed it.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, messages_.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), kServedSocket);
  posix_spawn_file_actions_adddup2(&actions, file_.get(), kServedFile);
  posix_spawn_file_actions_addclosefrom_np(&actions, kServedFile + 1);

  std::string words[] = {loading::standInFolder() / kReplayProgram, kServeOption,
                         std::string(deviceName()), fmt::format("{}", tolerance_.relative),
                         fmt::format("{}", tolerance_.absolute)};
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) failToVerify("start " + words[0], error);
  // It leaves the work to a child of its own, which the program's `wait` does not meet.
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  socket_ = std::move(ours);
}

void Verifier::request() {
  takeMessages();
  if (socket_.get() < 0) startProcess();
  // A process that has ended shows in `await`.
  send(socket_.get(), "?", 1, MSG_NOSIGNAL);
}

std::optional<Verdict> Verifier::await(std::chrono::seconds longest) {
  const auto deadline = std::chrono::steady_clock::now() + longest;
  for (pollfd wanted{socket_.get(), POLLIN}; poll(&wanted, 1, 1000) <= 0;) {
    if (std::chrono::steady_clock::now() >= deadline) return std::nullopt;
  }
  std::string reply(kMostVerdictBytes, '\0');
  const ssize_t bytes = recv(socket_.get(), reply.data(), reply.size(), 0);
  if (bytes <= 0) {
    cancel();
    throw hydrazine::Error(
        fmt::format("the process of the device {} has ended{}", deviceName(), takeMessages()));
  }
  return Verdict{static_cast<Verdict::Kind>(reply[0]), reply.substr(1, bytes - 1) + takeMessages()};
}

/// Each on a new, indented line.
std::string Verifier::takeMessages() const {
  std::string text(kMostVerdictBytes, '\0');
  text.resize(std::max<ssize_t>(pread(messages_.get(), text.data(), text.size(), 0), 0));
  if (text.empty() || ftruncate(messages_.get(), 0) != 0) return {};
  std::string lines;
  for (std::string_view line : hydrazine::split(hydrazine::trim(text), '\n')) {
    constexpr std::string_view kPrefix = "ocelot: ";
    if (line.starts_with(kPrefix)) line.remove_prefix(kPrefix.size());
    lines += fmt::format("\n  {}: {}", deviceName(), line);
  }
  return lines;
}

}  // namespace ocelot::runtime::capture
