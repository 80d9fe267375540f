/* The runtime keeps no descriptor, so a program may close them all and reuse their numbers. */
#include "proc.h"
#include <sys/ioctl.h>
enum { TOP = 32 };
int main(void) {
  int before = descriptor_count(), ends[2], unread;
  EACH_ROUND roll_call(with_peers());
  EVENTUALLY(descriptor_count() == before);
  closefrom(3);
  CHECK(pipe(ends) == 0 && write(ends[1], "x", 1) == 1);
  for (int fd = ends[1] + 1; fd < TOP; fd++) CHECK(dup2(ends[fd % 2], fd) == fd);
  EACH_ROUND {
    roll_call(with_peers());
    if (LATE) usleep(10000);
  }
  for (int fd = ends[1]; fd < TOP; fd++) CHECK(ioctl(fd, FIONREAD, &unread) == 0 && unread == 1);
  return ok();
}
