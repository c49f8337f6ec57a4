#include "hydrazine/descriptor.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace hydrazine {

Descriptor Descriptor::duplicate(int descriptor) {
  Descriptor copy(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
  if (copy.get() < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot duplicate a file descriptor");
  }
  return copy;
}

Descriptor::~Descriptor() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

Descriptor createMemoryFile(const char* name, uint64_t bytes) {
  Descriptor file(memfd_create(name, MFD_CLOEXEC));
  if (file.get() < 0 || ftruncate(file.get(), static_cast<off_t>(bytes)) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot create a file in memory");
  }
  return file;
}

}  // namespace hydrazine
