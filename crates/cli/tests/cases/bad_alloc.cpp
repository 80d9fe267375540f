// An allocation, harmless for a long time, fails: it throws, or calls the program's handler, on the member's thread.
#include "case.h"
#include <exception>
#include <new>
static thread_local int failures;
static char *volatile blocks[MOST_MEMBERS];

static size_t size(bool too_large) { return too_large ? size_t(1) << 62 : 64; }

static void exceptions_stay_apart(int team) {
  EACH_ROUND {
    const void *seen[MOST_MEMBERS] = {};
#pragma omp parallel num_threads(team)
    {
      int me = omp_get_thread_num();
      try {
        delete[] (blocks[me] = new char[size(LATE)]);
      } catch (const std::bad_alloc &error) {
        seen[me] = &error;
#pragma omp barrier
        try {
          throw;
        } catch (const std::bad_alloc &again) {
          CHECK(&again == seen[me]);
        }
      }
      CHECK(bool(seen[me]) == LATE);
    }
    CHECK(!std::current_exception() && std::uncaught_exceptions() == 0);
  }
}

static void handler_runs_on_own_thread(int team) {
  std::set_new_handler([] { failures++, throw std::bad_alloc(); });
  EACH_ROUND {
#pragma omp parallel num_threads(team)
    try {
      delete[] (blocks[omp_get_thread_num()] = new char[size(LATE)]);
    } catch (const std::bad_alloc &) {
      CHECK(LATE);
    }
  }
#pragma omp parallel num_threads(team)
  CHECK(failures == LATE_ROUNDS);
}

int main() {
  exceptions_stay_apart(with_peers());
  handler_runs_on_own_thread(with_peers());
  return ok();
}
