/* Regions are first opened while another thread's dl_iterate_phdr callback waits for the opener. */
#include "first_launches.h"
#include "list_lock.h"
#include <dlfcn.h>
int main(void) {
  void *still_needed = dlopen("libm.so.6", RTLD_LAZY);
  CHECK(still_needed);
  hold_list();
  first_launches();
#if __GLIBC_PREREQ(2, 35)
  CHECK(dlclose(still_needed) == 0);
#endif
  release_list();
  return ok();
}
