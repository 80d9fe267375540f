/* Prints the file that opens this program's regions. */
#include "../case.h"
#include <dlfcn.h>
int main(void) {
  Dl_info info;
  roll_call(2);
  CHECK(dladdr(dlsym(RTLD_DEFAULT, "GOMP_parallel"), &info));
  puts(info.dli_fname);
}
