/* The program blocks SIGTERM and collects it with sigwait. Any thread that left it unblocked would end the process. */
#include "peers.h"
#include <signal.h>
int main(void) {
  sigset_t set;
  int got;
  sigemptyset(&set), sigaddset(&set, SIGTERM);
  sigprocmask(SIG_BLOCK, &set, 0);
  EACH_WAY(NOTHING, CHECK(sigwait(&set, &got) == 0 && got == SIGTERM), kill(getpid(), SIGTERM))
  kill(getpid(), SIGTERM);
  EACH_ROUND roll_call(with_peers());
  CHECK(sigwait(&set, &got) == 0 && got == SIGTERM);
  return ok();
}
