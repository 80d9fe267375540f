/* Regions are first opened while dlopen, with the loader's main lock, runs a constructor that waits for the opener. */
#include "first_launches.h"
#include <dlfcn.h>
#include <pthread.h>
static int has_launched;
static void *launch(void *unused) { return first_launches(), has_launched = 1, unused; }
void in_constructor(void) {
  pthread_t opener;
  CHECK(pthread_create(&opener, 0, launch, 0) == 0 && pthread_join(opener, 0) == 0);
}
int main(void) {
  CHECK(dlopen("./constructor.so", RTLD_NOW) && has_launched);
  return ok();
}
