/* A child is forked while another thread is in dl_iterate_phdr, so nobody will ever release that lock in the child. */
#include "first_launches.h"
#include "list_lock.h"
#include <sys/wait.h>
int main(void) {
  int status;
  hold_list();
  pid_t child = fork();
  if (child == 0) {
    first_launches();
    /* An older unwinder takes the lock when the runtime ends. */
    (__GLIBC_PREREQ(2, 35) ? exit : _exit)(0);
  }
  release_list();
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  return ok();
}
