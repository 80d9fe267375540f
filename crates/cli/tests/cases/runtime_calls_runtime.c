/* A region of one bundled libgomp calls code of another, which knows nothing of that team. */
#include "case.h"
#include <dlfcn.h>
int main(void) {
  void *caller = dlopen("./caller.so", RTLD_NOW), *callee = dlopen("./callee.so", RTLD_NOW);
  CHECK(caller && callee);
  void (*each_member)(int, void *) = dlsym(caller, "each_member");
  for (int round = 0; round < 10; round++) {
    each_member(2 + round % 2, dlsym(callee, "orphaned_constructs"));
    each_member(2 + round % 2, dlsym(callee, "own_region"));
  }
  return ok();
}
