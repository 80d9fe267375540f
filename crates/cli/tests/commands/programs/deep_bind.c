/* Runs the `main` of a library that prefers its own dependencies to anything preloaded. */
#define _GNU_SOURCE
#include <dlfcn.h>
int main(void) {
  void *library = dlopen("./library.so", RTLD_NOW | RTLD_DEEPBIND);
  return library ? ((int (*)(void))dlsym(library, "main"))() : 1;
}
