/* Members fork and run commands. The child is a copy of that member's thread, and may open a region before it ends. */
#include "case.h"
#include <sys/wait.h>
static __thread int mine;
static OPAQUE void fork_and_wait(int me, int (*is_mine)(int)) {
  int status;
  pid_t child = fork();
  if (child == 0) {
    CHECK(omp_get_thread_num() == me && is_mine(me));
    roll_call(1);
    _exit(7);
  }
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7);
}
static int is_mine(int me) { return mine == me; }

int main(void) {
  int team = with_peers();
#pragma omp parallel num_threads(team)
  mine = omp_get_thread_num();
  EACH_ROUND {
#pragma omp parallel num_threads(team)
    {
      int me = omp_get_thread_num();
#pragma omp barrier
      if (LATE && (me == 0 || me == team - 1)) fork_and_wait(me, is_mine);
    }
  }
  EACH_ROUND {
#pragma omp parallel num_threads(team)
    {
#pragma omp barrier
      if (LATE && omp_get_thread_num() == team - 1) {
        int status = system("exit 7");
        CHECK(WEXITSTATUS(status) == 7);
      }
    }
  }
  return ok();
}
