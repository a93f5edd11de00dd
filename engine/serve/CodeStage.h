// The last stage of a request: the object and the benchmark.
#pragma once

#include "engine/serve/Job.h"

namespace loupe::engine {

/// What to ask of a comparison. It finds the layers only for the stages that need them, and code keys do too.
inline Wanted withLayersForKeys(Wanted wanted) {
  wanted.cost |= wanted.codeKeys;
  return wanted;
}

/// Calls `Job::finish`. Before it, the sides get the keys for their timings. After it, they are compiled.
void finishWithCode(Job &job, Subjects &subjects, const VerbStages &stages);

} // namespace loupe::engine
