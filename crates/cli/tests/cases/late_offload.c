/* A library that uses target constructs is opened after the runtime has taken over. Both keep their answers. */
#include "case.h"
#include <dlfcn.h>
int main(void) {
  EACH_ROUND roll_call(with_peers());
  void *library = dlopen("./offload.so", RTLD_NOW);
  CHECK(library);
  void (*offload)(void) = dlsym(library, "offload");
  for (int turn = 0; turn < 5; turn++) offload(), roll_call(with_peers());
  return ok();
}
