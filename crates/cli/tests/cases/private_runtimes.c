/* Two libraries each bring a renamed libgomp, as wheels do. What one sets must not change the other's teams. */
#include "case.h"
#include <dlfcn.h>
struct wheel {
  void (*set)(int), (*set_by_tail_call)(int);
  int (*promised)(void), (*members)(void);
};
static struct wheel open_wheel(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  CHECK(library);
  return (struct wheel){dlsym(library, "set"), dlsym(library, "set_by_tail_call"), dlsym(library, "promised"),
                        dlsym(library, "members")};
}
static void expect(struct wheel wheel, int team) {
  for (int round = 0; round < 50; round++) CHECK(wheel.promised() == team && wheel.members() == team);
}
int main(void) {
  int usual = atoi(getenv("OMP_NUM_THREADS"));
  struct wheel a = open_wheel("./wheel_a.so");
  expect(a, usual);
  a.set(1);
  struct wheel b = open_wheel("./wheel_b.so");
  expect(a, 1), expect(b, usual);
  a.set(4);
  expect(a, 4), expect(b, usual);
  b.set(5), a.set_by_tail_call(1);
  expect(a, 1), expect(b, 5);
  a.set(3), b.set_by_tail_call(1);
  expect(a, 3), expect(b, 1);
  return ok();
}
