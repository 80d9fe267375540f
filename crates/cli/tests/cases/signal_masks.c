/* Members start with their opener's signal mask, and each keeps its own changes across barriers and regions. */
#include "case.h"
#include <signal.h>
static void block(int number) {
  sigset_t set;
  sigemptyset(&set), sigaddset(&set, number);
  pthread_sigmask(SIG_BLOCK, &set, 0);
}
static int blocked(int number) {
  sigset_t set;
  pthread_sigmask(SIG_BLOCK, 0, &set);
  return sigismember(&set, number);
}
int main(void) {
  sigset_t none;
  sigemptyset(&none), sigprocmask(SIG_SETMASK, &none, 0);
  block(SIGUSR2);
  EACH_ROUND {
#pragma omp parallel num_threads(with_peers())
    {
      int odd = omp_get_thread_num() % 2;
      if (round == QUIET && odd) block(SIGUSR1);
#pragma omp barrier
      if (LATE) CHECK(blocked(SIGUSR1) == odd && blocked(SIGUSR2) && !blocked(SIGTERM));
    }
  }
  CHECK(!blocked(SIGUSR1));
  return ok();
}
