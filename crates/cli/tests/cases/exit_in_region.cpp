// One member calls exit while the others wait. Its own thread-local destructors run, and then the exit handlers, on
// its own thread. A handler may open a region. EXITS says whether it is the first member or the last.
#include "case.h"
static pid_t threads[MOST_MEMBERS];
static int leaver, destroyed;

struct Local {
  int member = -1;
  ~Local() { CHECK(member == leaver && destroyed++ == 0); }
};
static thread_local Local local;

static void at_exit() {
  CHECK(gettid() == threads[leaver] && destroyed == 1);
  roll_call(1);
  ok();
}

int main() {
  int team = with_peers();
  leaver = strcmp(getenv("EXITS"), "first") ? team - 1 : 0;
  learn_threads(team, threads);
#pragma omp parallel num_threads(team)
  local.member = omp_get_thread_num();
  atexit(at_exit);
  EACH_ROUND {
#pragma omp parallel num_threads(team)
    {
#pragma omp barrier
      if (LATE && omp_get_thread_num() == leaver) exit(0);
#pragma omp barrier
      CHECK(!LATE);
    }
  }
  return 1;
}
