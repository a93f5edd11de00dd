// Names the chip, and says what it could not do.
#define _GNU_SOURCE
#include "analysis/benchmark/runtime/Runtime.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const struct LoupeProgram *volatile runningProgram;

enum { TextBytes = 1024 };

#ifdef __riscv
static sigjmp_buf withoutVectors;
static void leaveProbe(int signal) { siglongjmp(withoutVectors, signal); }

int vectorBits(void) {
  static volatile int bits = -1;
  if (bits >= 0)
    return bits;
  // Older kernels and emulators do not list V among the capabilities, so this tries an instruction.
  struct sigaction probe = {.sa_handler = leaveProbe}, earlier;
  sigaction(SIGILL, &probe, &earlier);
  bits = 0;
  if (sigsetjmp(withoutVectors, 1) == 0) {
    long bytes;
    __asm__ volatile("csrr %0, vlenb" : "=r"(bytes));
    bits = (int)(8 * bytes);
  }
  sigaction(SIGILL, &earlier, NULL);
  return bits;
}
#else
int vectorBits(void) { return 0; }
#endif

/// Copies what can stand in a JSON string as it is.
static void copyPlain(char *to, const char *from) {
  for (const char *end = from + strnlen(from, TextBytes - 1); from < end; ++from)
    if (*from >= ' ' && *from <= '~' && *from != '"' && *from != '\\')
      *to++ = *from;
  *to = '\0';
}

/// Reads the value of the first line `key : value`. Without a key, it reads the first line.
static void readValue(const char *path, const char *key, char *value) {
  *value = '\0';
  FILE *file = fopen(path, "r");
  if (!file)
    return;
  const size_t length = strlen(key);
  for (char line[TextBytes]; !*value && fgets(line, sizeof line, file);) {
    const char *rest = line + length;
    if (length == 0)
      copyPlain(value, line);
    else if (strncmp(line, key, length) == 0 && rest[strspn(rest, " \t")] == ':')
      copyPlain(value, rest + strspn(rest, " \t:"));
  }
  fclose(file);
}

void printChip(void) {
  char isa[TextBytes], core[TextBytes], board[TextBytes];
  readValue("/proc/cpuinfo", "isa", isa);
  readValue("/proc/cpuinfo", "model name", core);
  if (!*core)
    readValue("/proc/cpuinfo", "uarch", core);
  readValue("/proc/device-tree/model", "", board);
#ifdef __riscv
  // Under an emulator of one process, these files are the host's or name the emulator.
  const bool isForeign = strncmp(isa, "rv", 2) != 0 && access("/proc/cpuinfo", R_OK) == 0;
#else
  const bool isForeign = false;
#endif
  bool isEmulated = isForeign;
  static const char *const emulators[] = {"qemu", "spike", "gem5", "riscv-virtio"};
  for (size_t index = 0; index < sizeof emulators / sizeof *emulators; ++index)
    isEmulated |= strcasestr(core, emulators[index]) || strcasestr(board, emulators[index]);
  printf("{\"name\": \"%s%s%s%s\", \"isa\": \"%s\", \"vectorBits\": %d, \"emulated\": %s}",
         !*core && !*board ? "an unnamed chip"
         : isForeign       ? "RISC-V on "
                           : "",
         core, *core && *board ? ", " : "", board, isa, vectorBits(), isEmulated ? "true" : "false");
}

static void explainCrash(int signal, siginfo_t *info, void *context) {
  (void)context;
  const struct LoupeProgram *program = runningProgram;
  const bool lacksMemory = errno == ENOMEM;
  dprintf(STDERR_FILENO, "benchmark: error: ");
  if (program)
    dprintf(STDERR_FILENO, "the side %s of %s ", program->quotedSide, program->quotedFunction);
  if (program && signal == SIGILL && vectorBits() == 0) {
    dprintf(STDERR_FILENO, "met an illegal instruction: the chip or its kernel has no RVV 1.0\n");
  } else if (program && signal == SIGILL) {
    uint32_t word = 0;
    memcpy(&word, info->si_addr, sizeof word);
    dprintf(
        STDERR_FILENO,
        "met the illegal instruction 0x%x: the chip lacks an extension of %s; choose its core with --cpu, or "
        "take the extension out with --mattr\n",
        (word & 3) == 3 ? word : word & 0xffff, program->quotedTarget);
  } else if (program && signal == SIGTRAP && vectorBits() < program->vectorBits) {
    dprintf(STDERR_FILENO, "needs vectors of %d bits, and the chip's have %d; choose its core with --cpu\n",
            (int)program->vectorBits, vectorBits());
  } else if (lacksMemory && signal == SIGSEGV) {
    dprintf(STDERR_FILENO, "ran out of memory\n");
  } else {
    dprintf(STDERR_FILENO, "crashed (%s); --arg gives it other arguments\n", strsignal(signal));
  }
  _exit(1);
}

void explainCrashes(void) {
  vectorBits();
  // The handler needs a stack of its own for when the code has used its stack up.
  static char stack[128 << 10];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  const struct sigaction action = {.sa_sigaction = explainCrash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  static const int signals[] = {SIGILL, SIGTRAP, SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
  for (size_t index = 0; index < sizeof signals / sizeof *signals; ++index)
    sigaction(signals[index], &action, NULL);
}
