/* A member waits on a semaphore until a peer posts it. The runtime must not interrupt the wait with a signal. */
#include "peers.h"
#include <semaphore.h>
int main(void) {
  sem_t posted;
  sem_init(&posted, 0, 0);
  EACH_WAY(NOTHING, CHECK(sem_wait(&posted) == 0), sem_post(&posted))
  return ok();
}
