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
  /* threadpoolctl limits every runtime that it finds, the global one too, and writes back in any order what it read. */
  void (*set_global)(int) = dlsym(RTLD_DEFAULT, "omp_set_num_threads");
  int (*get_global)(void) = dlsym(RTLD_DEFAULT, "omp_get_max_threads");
  for (int limit = 1; set_global && limit <= 7; limit += 3) {
    int before = get_global();
    set_global(limit), a.set(limit), b.set(limit);
    expect(a, limit), expect(b, limit);
    a.set(3), set_global(before), b.set(1);
    expect(a, 3), expect(b, 1);
  }
  return ok();
}
