/* A member waits on a condition variable until a peer signals it. */
#include "peers.h"
#include <pthread.h>
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int ready;
static void await(void) {
  pthread_mutex_lock(&mutex);
  while (!ready) pthread_cond_wait(&changed, &mutex);
  ready = 0;
  pthread_mutex_unlock(&mutex);
}
static void announce(void) {
  pthread_mutex_lock(&mutex);
  ready = 1;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&mutex);
}
int main(void) {
  EACH_WAY(NOTHING, await(), announce())
  return ok();
}
