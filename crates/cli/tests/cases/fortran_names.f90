! The Fortran forms of the routines: 4- and 8-byte arguments, logicals, locks and strings.
program names
  use omp_lib
  implicit none
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nest
  integer(omp_sched_kind) :: kind
  integer(8) :: chunk
  integer :: round, total, team
  character(len=12) :: text

  team = omp_get_max_threads() + 1
  call omp_set_num_threads(int(team, 8))
  call omp_set_dynamic(.false._8)
  call omp_set_schedule(omp_sched_guided, 5)
  call omp_get_schedule(kind, chunk)
  if (kind /= omp_sched_guided .or. chunk /= 5) error stop 'schedule'
  if (omp_get_dynamic() .or. omp_in_parallel() .or. omp_get_wtick() <= 0) error stop 'settings'

  call omp_set_affinity_format('%0.3N')
  if (omp_get_affinity_format(text) /= 5 .or. text /= '%0.3N') error stop 'format'
  if (omp_capture_affinity(text, '') /= 3 .or. text /= '001') error stop 'capture'

  call omp_init_lock(lock)
  call omp_init_nest_lock(nest)
  do round = 1, 400
    total = 0
    !$omp parallel
    if (.not. omp_in_parallel() .or. omp_get_team_size(1_8) /= team) error stop 'team'
    if (omp_get_ancestor_thread_num(1) /= omp_get_thread_num()) error stop 'ancestor'
    call omp_set_nest_lock(nest)
    if (omp_test_nest_lock(nest) /= 2) error stop 'nest lock'
    if (.not. omp_test_lock(lock)) error stop 'lock'
    total = total + 1
    call omp_unset_lock(lock)
    call omp_unset_nest_lock(nest)
    call omp_unset_nest_lock(nest)
    !$omp end parallel
    if (total /= team) error stop 'total'
  end do
  call omp_destroy_lock(lock)
  call omp_destroy_nest_lock(nest)
  print '(a)', 'ok'
end program
