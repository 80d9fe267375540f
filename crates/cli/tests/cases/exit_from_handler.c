/* A signal handler calls exit while malloc is under way. The runtime must not allocate on that thread then. */
#include "case.h"
#include <signal.h>
void *__libc_malloc(size_t);
static __thread volatile int interrupt, inside;
void *malloc(size_t size) {
  CHECK(!inside);
  inside = 1;
  if (interrupt) raise(SIGUSR1);
  inside = 0;
  return __libc_malloc(size);
}
static void leave(int signal) { exit(signal != SIGUSR1 || write(1, "ok\n", 3) != 3); }
int main(void) {
  signal(SIGUSR1, leave);
  EACH_ROUND roll_call(with_peers());
  void *(*volatile allocate)(size_t) = malloc;
  interrupt = 1;
  return allocate(1) != NULL;
}
