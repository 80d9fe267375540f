/* A timer interrupts members anywhere. Its handler makes system calls that the region also makes, and uses errno. */
#include "case.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
static int sink;
static atomic_int ticks;
static __thread volatile pid_t handling;

static void tick(int number) {
  int saved = errno;
  handling = gettid();
  CHECK(write(sink, &number, 1) == 1);
  CHECK(write(-1, &number, 1) == -1 && errno == EBADF);
  CHECK(handling == gettid());
  ticks++;
  errno = saved;
}

int main(void) {
  int team = with_peers();
  pid_t threads[MOST_MEMBERS];
  sink = open("/dev/null", O_WRONLY);
  signal(SIGALRM, tick);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, 0);
  learn_threads(team, threads);
  for (int round = 0; round < ROUNDS || ticks < 100; round++) {
    long sum = 0;
#pragma omp parallel num_threads(team) reduction(+ : sum)
    {
#pragma omp for schedule(dynamic, 50)
      for (int i = 0; i < 200; i++) sum += i;
      if (LATE && round < ROUNDS) CHECK(write(sink, "x", 1) == 1 && gettid() == threads[omp_get_thread_num()]);
    }
    CHECK(sum == 19900);
  }
  setitimer(ITIMER_REAL, &(struct itimerval){0}, 0);
  return ok();
}
