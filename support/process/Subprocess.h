// Starts another program, without a shell, and says how it ended.
#pragma once

#include <chrono>
#include <map>
#include <string>

namespace loupe {

/// A file in memory. Unlike a pipe, it neither fills up nor stays open in what a program leaves running.
class MemoryFile {
public:
  MemoryFile();
  MemoryFile(const MemoryFile &) = delete;
  ~MemoryFile();

  std::string read() const;

  const int descriptor;
};

/// The program gets only the variables of the environment that it needs. The check runs a file's code in a
/// copy of the worker, and the report prints what that returns, so no token may be within its reach.
class Subprocess {
public:
  Subprocess() = default;
  ~Subprocess() { kill(); }

  /// `descriptors` maps each descriptor of the program to one of ours. Any other standard stream is
  /// `/dev/null` for input, and `log` for output. With `ownGroup`, `kill` also ends all that the program
  /// started.
  std::error_code start(std::vector<std::string> arguments, std::map<int, int> descriptors,
                        bool ownGroup = false);

  /// Whether it ended within the time. `status` then says how.
  bool waitFor(std::chrono::milliseconds time);
  /// Ends it, unless it has ended already, and waits for that.
  void kill();
  /// A clause such as "crashed (Segmentation fault)", with the last line of its log.
  std::string describeEnd() const;

  /// 0 unless it is running.
  int pid = 0;
  int status = 0;
  MemoryFile log;

private:
  bool leadsGroup = false;
};

/// Whether the descriptor became readable, or was closed at its other end, within the time.
bool isReadableWithin(int descriptor, std::chrono::milliseconds time);

} // namespace loupe
