/* With no descriptor to spare the runtime can read nothing about the machine, and must still rescue a stalled team. */
#include "peers.h"
#include <stdatomic.h>
#include <sys/resource.h>
static atomic_int ready;
static void spin(void) {
  while (!atomic_exchange(&ready, 0)) {}
}
int main(void) {
  CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3}) == 0);
  ONE_WAY(NOTHING, spin(), ready = 1, 0, team - 1, 1)
  return ok();
}
