/* A thousand host threads each open a region and end, as in a server. Their teams' threads and stacks go with them. */
#include "proc.h"
#include <pthread.h>
enum { HOSTS = 1000, AT_ONCE = 4 };
static void *host(void *needs_threads) {
  pid_t threads[3];
  roll_call(3);
  if (needs_threads) learn_threads(3, threads);
  return 0;
}
int main(void) {
  long before = kilobytes("VmData:");
  for (int started = 0; started < HOSTS; started += AT_ONCE) {
    pthread_t hosts[AT_ONCE];
    for (int i = 0; i < AT_ONCE; i++) CHECK(pthread_create(&hosts[i], 0, host, i ? 0 : hosts) == 0);
    for (int i = 0; i < AT_ONCE; i++) pthread_join(hosts[i], 0);
  }
  EVENTUALLY(thread_count() < 32);
  EVENTUALLY(kilobytes("VmData:") - before < 100 * 8192);
  return ok();
}
