/* Preloaded: lets pthread_create succeed only THREADS_ALLOWED times. */
#include "../case.h"
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *argument) {
  static atomic_int asked;
  if (asked++ >= atoi(getenv("THREADS_ALLOWED"))) return EAGAIN;
  __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
  return create(thread, attributes, start, argument);
}
