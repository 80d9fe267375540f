/* No OpenMP construct is a cancellation point, so a thread with a pending pthread_cancel finishes its regions. */
#include "case.h"
#include <pthread.h>
static void *host(void *finished) {
  pthread_cancel(pthread_self());
  EACH_ROUND roll_call(with_peers());
  return finished;
}
int main(void) {
  for (int turn = 0; turn < 3; turn++) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, host, &turn);
    pthread_join(thread, &result);
    CHECK(result == &turn);
  }
  return ok();
}
