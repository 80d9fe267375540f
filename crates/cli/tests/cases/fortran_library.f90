! Members use libgfortran: array intrinsics and allocation all along, then input and output, which lock their unit.
program library
  use omp_lib
  implicit none
  integer :: round, team, back, mine
  real(8) :: grid(16, 16), total
  real(8), allocatable :: scratch(:, :)
  character(len=16) :: text
  save mine
  !$omp threadprivate(mine)

  team = max(2, omp_get_max_threads())
  do round = 1, 460
    !$omp parallel num_threads(team) private(scratch, text, back)
    !$omp workshare
    grid = round
    total = sum(grid)
    !$omp end workshare
    scratch = cshift(grid, omp_get_thread_num(), 2)
    if (total /= 256 * round .or. any(scratch /= round)) error stop 'arrays'
    if (round > 450) then
      write (text, '(i0)') omp_get_thread_num()
      read (text, *) back
      if (back /= omp_get_thread_num()) error stop 'text'
    end if
    !$omp end parallel
  end do

  mine = 5
  !$omp parallel num_threads(team) copyin(mine)
  mine = mine + omp_get_thread_num()
  !$omp end parallel
  do round = 1, 100
    !$omp parallel num_threads(team)
    if (mine /= 5 + omp_get_thread_num()) error stop 'threadprivate'
    !$omp end parallel
  end do
  print '(a)', 'ok'
end program
