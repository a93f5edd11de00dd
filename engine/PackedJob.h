// A child process that answers with a struct.
#pragma once

#include "passes/vector-index/VectorIndex.h"
#include "report/channel/Packed.h"
#include "support/Limits.h"
#include "support/process/ChildProcess.h"

namespace loupe::engine {

/// An error from `work` is passed on as it is. A crash or a timeout is prefixed with `name`.
template <typename T>
ChildJob packedJob(const std::string &name, std::chrono::seconds timeLimit,
                   std::function<llvm::Expected<T>()> work, std::function<void(llvm::Expected<T>)> done) {
  constexpr char valueMark = '=';
  constexpr char errorMark = '!';
  return {[work = std::move(work)]() -> llvm::Expected<std::string> {
            llvm::Expected<T> result = work();
            return result ? pack(*result) + valueMark
                          : vector_index::swapOut(llvm::toString(result.takeError())) + errorMark;
          },
          timeLimit, limits::stageMemory,
          [name, done = std::move(done)](llvm::Expected<std::string> answer) {
            if (!answer)
              done(llvm::createStringError(name + " " + llvm::toString(answer.takeError())));
            else if (answer->ends_with(errorMark))
              done(llvm::createStringError(llvm::StringRef(*answer).drop_back()));
            else
              done(unpack<T>(llvm::StringRef(*answer).drop_back()));
          }};
}

} // namespace loupe::engine
