/* main ends with pthread_exit and another thread goes on. The process ends with that one: none of ours may linger. */
#include "case.h"
#include <pthread.h>
static pthread_t first;
static int finished;
static void work(void) {
  pid_t threads[MOST_MEMBERS];
  EACH_ROUND roll_call(with_peers());
  learn_threads(with_peers(), threads);
}
static void *heir(void *unused) {
  CHECK(pthread_join(first, 0) == 0);
  work(), finished = 1;
  return unused;
}
static void at_exit(void) { CHECK(finished), ok(); }
int main(void) {
  pthread_t second;
  atexit(at_exit);
  work();
  first = pthread_self();
  CHECK(pthread_create(&second, 0, heir, 0) == 0);
  pthread_exit(0);
}
