#include "support/process/SharedLog.h"

#include "support/Limits.h"

#include <llvm/Support/xxhash.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

namespace loupe {
namespace {

/// A worker may be killed in the middle of a record, and another may have emptied the log since we last read.
struct Header {
  int64_t size = 0;
  uint64_t hash = 0;
};

/// It ends with its process, however that ends.
struct Lock {
  Lock() { set(F_WRLCK); }
  ~Lock() { set(F_UNLCK); }

  static void set(short type) {
    const struct flock whole{.l_type = type, .l_whence = SEEK_SET};
    fcntl(sharedLogDescriptor, F_SETLKW, &whole);
  }
};

int64_t logSize() {
  struct stat status{};
  return fstat(sharedLogDescriptor, &status) == 0 ? status.st_size : 0;
}

} // namespace

void SharedLog::readNew(llvm::function_ref<void(std::string_view)> take) {
  const Lock lock;
  const int64_t size = logSize();
  for (bool fromStart = offset == 0; offset != size;) {
    Header header;
    std::string record;
    const int64_t begin = offset + int64_t{sizeof header};
    if (pread(sharedLogDescriptor, &header, sizeof header, offset) == sizeof header && header.size > 0 &&
        header.size <= size - begin) {
      record.resize(header.size);
      std::ignore = pread(sharedLogDescriptor, record.data(), record.size(), begin);
    }
    if (!record.empty() && llvm::xxh3_64bits(record) == header.hash) {
      take(record);
      offset = begin + header.size;
    } else if (!std::exchange(fromStart, true)) {
      offset = 0;
    } else {
      std::ignore = ftruncate(sharedLogDescriptor, offset);
      return;
    }
  }
}

void SharedLog::append(std::string_view record) {
  const Lock lock;
  if (logSize() > limits::costCacheBytes)
    std::ignore = ftruncate(sharedLogDescriptor, 0);
  Header header{std::ssize(record), llvm::xxh3_64bits(record)};
  const std::array<iovec, 2> pieces = {
      {{&header, sizeof header}, {const_cast<char *>(record.data()), record.size()}}};
  std::ignore = pwritev(sharedLogDescriptor, pieces.data(), pieces.size(), logSize());
}

} // namespace loupe
