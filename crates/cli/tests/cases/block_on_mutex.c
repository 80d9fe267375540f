/* A member waits for a mutex that a peer took in an earlier region. The mutex checks which thread unlocks it. */
#include "peers.h"
#include <pthread.h>
static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static void take(void) { CHECK(pthread_mutex_lock(&mutex) == 0); }
static void give(void) { CHECK(pthread_mutex_unlock(&mutex) == 0); }
int main(void) {
  EACH_WAY(take(), (take(), give()), give())
  return ok();
}
