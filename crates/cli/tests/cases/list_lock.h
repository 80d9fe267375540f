/* A thread that sits in a callback of dl_iterate_phdr, and so holds the lock of the loader's list. */
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
static sem_t entered, may_leave;
static pthread_t holder;
static int sit(struct dl_phdr_info *module, size_t size, void *unused) {
  CHECK(sem_post(&entered) == 0 && sem_wait(&may_leave) == 0);
  return 1;
}
static void *iterate(void *unused) { return dl_iterate_phdr(sit, 0), unused; }

static void hold_list(void) {
  CHECK(sem_init(&entered, 0, 0) == 0 && sem_init(&may_leave, 0, 0) == 0);
  CHECK(pthread_create(&holder, 0, iterate, 0) == 0 && sem_wait(&entered) == 0);
}
static void release_list(void) { CHECK(sem_post(&may_leave) == 0 && pthread_join(holder, 0) == 0); }
