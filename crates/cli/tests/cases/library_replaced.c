/* A library with a harmless region is closed, and one whose region uses thread-local data takes its address. */
#include "case.h"
#include <dlfcn.h>
static void use(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  CHECK(library);
  void (*count)(int, int *) = dlsym(library, "count");
  int team = with_peers(), counts[MOST_MEMBERS] = {0};
  EACH_ROUND count(team, counts);
  for (int member = 0; member < team; member++) CHECK(counts[member] == ROUNDS);
  CHECK(dlclose(library) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
}
int main(void) {
  /* First, so that stacks do not take the gap that a closed library leaves. */
  EACH_ROUND roll_call(with_peers());
  for (int turn = 0; turn < 2; turn++) use("./harmless.so"), use("./thread_local.so");
  return ok();
}
