#include "analysis/check/execute/Sandbox.h"

#include "analysis/check/execute/Runtime.h"
#include "support/process/ChildProcess.h"

#include <llvm/Support/DataExtractor.h>
#include <seccomp.h>

#include <csignal>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>

namespace loupe::analysis::check {
namespace {

/// Allows getting and freeing memory that is neither executable nor a file's, and exiting. Returns an
/// `errno`.
int filterSystemCalls() {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_TRAP);
  if (!filter)
    return ENOSYS;
  int error = 0;
  auto attempt = [&](int result) { error = error ? error : -result; };
  auto add = [&](uint32_t action, int call, llvm::ArrayRef<scmp_arg_cmp> conditions = {}) {
    attempt(seccomp_rule_add_array(filter, action, call, conditions.size(), conditions.data()));
  };
  const scmp_arg_cmp notExecutable{2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0};
  const scmp_arg_cmp privateMemory{3, SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS | MAP_SHARED, MAP_ANONYMOUS};

  attempt(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS));
  attempt(seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1));
  add(SCMP_ACT_ALLOW, SCMP_SYS(mmap), {notExecutable, privateMemory});
  add(SCMP_ACT_ALLOW, SCMP_SYS(mprotect), notExecutable);
  // AddressSanitizer asks for the signal stack before any call that does not return.
  for (const int call :
       {SCMP_SYS(munmap), SCMP_SYS(mremap), SCMP_SYS(brk), SCMP_SYS(sigaltstack), SCMP_SYS(exit_group)})
    add(SCMP_ACT_ALLOW, call);
  // Allocators try these, and do without: they fail, where any other call ends the run.
  for (const int call :
       {SCMP_SYS(madvise), SCMP_SYS(getrandom), SCMP_SYS(openat), SCMP_SYS(getcpu), SCMP_SYS(clock_gettime)})
    add(SCMP_ACT_ERRNO(ENOSYS), call);
  if (!error)
    attempt(seccomp_load(filter));
  seccomp_release(filter);
  return error;
}

// On a signal stack, AddressSanitizer's bookkeeping would make forbidden system calls.
[[clang::no_sanitize("address")]] void endOnSignal(int signal) {
  endRun(signal == SIGPROF ? Ending::OutOfTime : Ending::Signal, signal);
}

void reportSignals() {
  // A stack of its own, as the signal may be for a stack overflow.
  static std::array<char, 1 << 16> memory;
  const stack_t stack{memory.data(), 0, memory.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = endOnSignal;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS, SIGPROF})
    sigaction(signal, &action, nullptr);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

[[noreturn]] void confineAndRun(const Run &run, Mailbox &mailbox) {
  useMailbox(mailbox);
  reportSignals();
  // Processor time, so that a busy machine changes no verdict.
  const int64_t milliseconds = run.processorTime.count();
  const itimerval timer{{}, {milliseconds / 1000, milliseconds % 1000 * 1000}};
  setitimer(ITIMER_PROF, &timer, nullptr);

  if (const int error = filterSystemCalls())
    endRun(Ending::Unconfined, error);
  performRun(run);
}

/// The confined code may have written anything to the mailbox.
bool readArrays(const Run &run, const Mailbox &mailbox, std::vector<Array> &arrays) {
  for (int call = 0; call < run.calls; ++call)
    for (const Output &output : run.outputs)
      arrays.push_back({output.element});
  for (const Element element : printedElements)
    arrays.push_back({element});

  const llvm::StringRef all(mailbox.arrays.data(), mailbox.arrays.size());
  llvm::DataExtractor reader(all.take_front(mailbox.used), /*IsLittleEndian=*/true, sizeof(void *));
  llvm::DataExtractor::Cursor cursor(0);
  for (Array &array : arrays) {
    for (uint64_t rank = reader.getU64(cursor); cursor && rank > 0; --rank)
      array.shape.push_back(static_cast<int64_t>(reader.getU64(cursor)));
    array.bytes = reader.getBytes(cursor, elementCount(array.shape) * array.element.stride());
  }
  return !llvm::errorToBool(cursor.takeError()) && reader.eof(cursor);
}

std::chrono::microseconds childrenTime() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return std::chrono::seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         std::chrono::microseconds(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

} // namespace

Outcome runConfined(const Run &run) {
  void *shared = mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (shared == MAP_FAILED)
    return {Ending::OutOfMemory};
  auto &mailbox = *static_cast<Mailbox *>(shared);

  Outcome outcome;
  const std::chrono::microseconds start = childrenTime();
  runInChildren(
      ChildJob{[&]() -> llvm::Expected<std::string> { confineAndRun(run, mailbox); }, run.wallTime,
               limits::stageMemory,
               [&](llvm::Expected<std::string> end) { outcome.cause = toString(end.takeError()); }});
  outcome.processorTime = childrenTime() - start;
  outcome.ending = mailbox.ending;
  outcome.code = mailbox.code;
  outcome.observations = mailbox.observations;
  if (outcome.ending < Ending::Lost || outcome.ending > Ending::Unconfined ||
      (outcome.ending == Ending::Finished && !readArrays(run, mailbox, outcome.arrays)))
    outcome = {Ending::Lost, 0, "overwrote the record of its own results"};
  munmap(shared, sizeof(Mailbox));
  return outcome;
}

} // namespace loupe::analysis::check
