/* A library built by Clang is opened after the runtime has taken over. Its members must see their own team. */
#include "case.h"
#include <dlfcn.h>
int main(void) {
  EACH_ROUND roll_call(with_peers());
  void *library = dlopen("./clang.so", RTLD_NOW);
  CHECK(library);
  void (*count)(int, int *) = dlsym(library, "count");
  int counts[MOST_MEMBERS] = {0};
  for (int turn = 0; turn < 5; turn++) count(3, counts), roll_call(with_peers());
  for (int member = 0; member < 3; member++) CHECK(counts[member] == 5);
  return ok();
}
