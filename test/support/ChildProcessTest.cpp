#include "support/process/ChildProcess.h"

#include "support/Limits.h"

#include <gmock/gmock.h>

#include <csignal>
#include <sched.h>
#include <thread>
#include <unistd.h>

using namespace std::chrono_literals;
using testing::ElementsAre;

namespace loupe {
namespace {

using Work = std::function<llvm::Expected<std::string>()>;

/// Tells how many jobs its child has done before.
std::string countJobs() {
  static int count = 0;
  return std::to_string(count++);
}

/// Then the order of the jobs is known.
void useOneCore() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

auto appendTo(std::vector<std::string> &answers) {
  return [&](llvm::Expected<std::string> answer) {
    answers.push_back(answer ? *answer : "error: " + llvm::toString(answer.takeError()));
  };
}

std::vector<std::string> answersOf(const std::vector<std::pair<Work, bool>> &works,
                                   std::chrono::milliseconds timeLimit = 60s) {
  useOneCore();
  std::vector<std::string> answers;
  std::vector<ChildJob> jobs;
  jobs.reserve(works.size());
  for (const auto &[work, sharesChild] : works)
    jobs.push_back({work, timeLimit, limits::stageMemory, appendTo(answers), sharesChild});
  runInChildren(jobs);
  return answers;
}

TEST(ChildProcess, IsSharedOnlyByJobsThatAllowIt) {
  EXPECT_THAT(answersOf({{countJobs, true}, {countJobs, true}, {countJobs, false}, {countJobs, true}}),
              ElementsAre("0", "1", "0", "0"));
}

TEST(ChildProcess, LosesOnlyTheJobThatCrashes) {
  const Work talk = [] { return std::fputs("a remark\n", stderr), countJobs(); };
  const Work crash = [] { return raise(SIGTERM), std::string(); };
  EXPECT_THAT(answersOf({{talk, true}, {countJobs, true}, {crash, true}, {countJobs, true}}),
              ElementsAre("0", "0", "error: crashed (Terminated)", "0"));
}

TEST(ChildProcess, StopsAJobThatHangsAfterOthers) {
  const Work hang = [] { return pause(), std::string(); };
  EXPECT_THAT(answersOf({{countJobs, true}, {hang, true}, {countJobs, true}}, 2s),
              ElementsAre("0", testing::StartsWith("error: took longer than its limit"), "0"));
}

TEST(ChildProcess, KeepsAnswersApart) {
  const auto large = [] { return std::string(3'000'000, 'x'); };
  const Work fail = [] { return llvm::createStringError("no"); };
  EXPECT_THAT(answersOf({{large, true}, {[] { return std::string(); }, true}, {fail, true}}),
              ElementsAre(large(), "", "error: no"));
}

TEST(ChildQueue, GivesAChildNoJobThatWasAddedAfterItsFork) {
  useOneCore();
  std::vector<std::string> answers;
  ChildQueue queue;
  for (int turn = 0; turn < 2; ++turn) {
    queue.add({countJobs, 60s, limits::stageMemory, appendTo(answers), true});
    queue.add({countJobs, 60s, limits::stageMemory, appendTo(answers), true});
    queue.advance();
  }
  queue.finish();
  EXPECT_THAT(answers, ElementsAre("0", "1", "0", "1"));
}

TEST(ChildQueue, DoesNotCountTheTimeThatAnAnswerWaitsToBeRead) {
  std::vector<std::string> answers;
  ChildQueue queue;
  const auto large = [] { return std::this_thread::sleep_for(100ms), std::string(3'000'000, 'x'); };
  queue.add({large, 2s, limits::stageMemory, appendTo(answers)});
  queue.advance();
  std::this_thread::sleep_for(2500ms);
  queue.finish();
  EXPECT_THAT(answers, ElementsAre(testing::SizeIs(3'000'000)));
}

} // namespace
} // namespace loupe
