/* A member spins for a peer, in either direction and on either side of a barrier, calling nothing at all. */
#include "peers.h"
#include <stdatomic.h>
static atomic_int ready;
static void spin(void) {
  while (!atomic_exchange(&ready, 0)) {}
}
int main(void) {
  EACH_WAY(NOTHING, spin(), ready = 1)
  return ok();
}
