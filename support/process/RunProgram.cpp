#include "support/process/RunProgram.h"

#include "support/Limits.h"
#include "support/process/ProcessEnd.h"
#include "support/process/Subprocess.h"

#include <llvm/Support/FormatVariadic.h>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loupe {

llvm::Expected<ProgramOutput> runProgram(const ProgramRun &run) {
  const MemoryFile input, output;
  Subprocess program;
  if (const std::error_code error =
          pwrite(input.descriptor, run.input.data(), run.input.size(), 0) == std::ssize(run.input)
              ? program.start(run.arguments,
                              {{STDIN_FILENO, input.descriptor}, {STDOUT_FILENO, output.descriptor}})
              : llvm::errnoAsErrorCode())
    return llvm::createStringError("could not start: " + error.message());
  const rlimit size{static_cast<rlim_t>(run.outputLimit), static_cast<rlim_t>(run.outputLimit)};
  prlimit(program.pid, RLIMIT_FSIZE, &size, nullptr);

  if (!program.waitFor(run.timeLimit))
    return llvm::createStringError(
        llvm::formatv("took longer than its limit of {0} s", run.timeLimit.count()));
  for (const int stream : {output.descriptor, program.log.descriptor})
    if (lseek(stream, 0, SEEK_END) >= run.outputLimit)
      return llvm::createStringError(
          llvm::formatv("printed more than its limit of {0} MiB", run.outputLimit / limits::mebibyte));
  const std::string errors = program.log.read();
  if (WIFEXITED(program.status))
    return ProgramOutput{WEXITSTATUS(program.status), output.read(), errors};
  // After the first line, LLVM's programs print their stack.
  const llvm::StringRef first = llvm::StringRef(errors).ltrim().split('\n').first.take_front(300);
  return llvm::createStringError(describeEnd(program.status, /*log=*/-1) + (first.empty() ? "" : ": ") +
                                 first);
}

} // namespace loupe
