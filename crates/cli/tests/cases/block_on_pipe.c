/* A member sleeps in read until a peer writes. */
#include "peers.h"
int main(void) {
  int ends[2];
  char byte;
  CHECK(pipe(ends) == 0);
  EACH_WAY(NOTHING, CHECK(read(ends[0], &byte, 1) == 1), CHECK(write(ends[1], "x", 1) == 1))
  return ok();
}
