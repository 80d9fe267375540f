// Members throw and catch. The exceptions in flight and in hand are per thread, and are held across barriers here.
#include "case.h"
#include <exception>
#include <stdexcept>
#include <vector>

static OPAQUE void barrier() {
#pragma omp barrier
}
static OPAQUE void throw_if(bool condition, int value) {
  if (condition) throw value;
}

static OPAQUE bool caught(bool really, int me) {
  try {
    return std::vector<int>(me + 1, 7).at(really ? me + 1 : me) == 7 && !really;
  } catch (const std::out_of_range &) {
    return really;
  }
}

static OPAQUE bool rethrown_after_barrier(bool really, int me) {
  try {
    try {
      throw_if(really, me);
    } catch (...) {
      barrier();
      throw;
    }
  } catch (int value) {
    return value == me;
  }
  return !really && !std::current_exception();
}

struct Meeting {
  int unwinding;
  ~Meeting() {
    barrier();
    if (unwinding >= 0) CHECK(std::uncaught_exceptions() == unwinding);
  }
};

static OPAQUE bool barrier_while_unwinding(bool really, int me) {
  try {
    Meeting meeting{really ? me % 2 : -1};
    throw_if(really && me % 2, me);
  } catch (int value) {
    return value == me;
  }
  return !really || me % 2 == 0;
}

template <bool (*body)(bool, int)> static void run() {
  EACH_ROUND {
#pragma omp parallel num_threads(with_peers())
    CHECK(body(LATE, omp_get_thread_num()));
  }
}

int main() {
  run<caught>();
  run<rethrown_after_barrier>();
  run<barrier_while_unwinding>();
  // The opener's own exception is not the other members'.
  try {
    throw 1;
  } catch (int) {
    EACH_ROUND {
#pragma omp parallel num_threads(with_peers())
      if (LATE) CHECK(bool(std::current_exception()) == (omp_get_thread_num() == 0));
    }
  }
  return ok();
}
