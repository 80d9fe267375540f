/* A program linked with target constructs gets right answers from them and from its plain regions. */
#include "case.h"
void offload(void);
int main(void) {
  for (int turn = 0; turn < 5; turn++) roll_call(with_peers()), offload();
  return ok();
}
