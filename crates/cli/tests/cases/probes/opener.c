/* Runs another probe, which was built as a library, after start-up. */
#include "../case.h"
#include <dlfcn.h>
int main(void) {
  void *library = dlopen(getenv("PROBE"), RTLD_LAZY);
  CHECK(library);
  ((int (*)(void))dlsym(library, "main"))();
}
