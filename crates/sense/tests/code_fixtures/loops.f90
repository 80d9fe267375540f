! Regions that add to `out` just when a member has work.
subroutine with_int(count, out) bind(c)
  integer(8), value :: count
  real(8) :: out(*)
  integer :: i, n
  n = int(count)
  !$omp parallel do
  do i = 1, n
    out(i) = out(i) + 1
  end do
end subroutine

subroutine first_only(count, out) bind(c)
  integer(8), value :: count
  real(8) :: out(*)
  integer, external :: omp_get_thread_num
  !$omp parallel
  if (omp_get_thread_num() == 0) out(count + 1) = out(count + 1) + 1
  !$omp end parallel
end subroutine
