! Regions whose first worksharing loop has `count` iterations, or none if that is negative.
subroutine plain(count, out) bind(c)
  integer(8), value :: count
  real(8) :: out(*)
  integer :: i, n
  n = int(count)
  !$omp parallel do
  do i = 1, n
    out(i) = out(i) + 1
  end do
end subroutine

subroutine chunks(count, out) bind(c)
  integer(8), value :: count
  real(8) :: out(*)
  integer(8) :: i
  !$omp parallel do schedule(static, 8)
  do i = count + 1, 2, -1
    out(i) = out(i) + 1
  end do
end subroutine

subroutine guided(count, out) bind(c)
  integer(8), value :: count
  real(8) :: out(count, 1)
  integer(8) :: i, j
  !$omp parallel do schedule(guided) collapse(2)
  do j = 1, 1
    do i = 1, count
      out(i, j) = out(i, j) + 1
    end do
  end do
end subroutine

subroutine whole_array(count, out) bind(c)
  integer(8), value :: count
  real(8) :: out(count)
  !$omp parallel workshare
  out = out + 1
  !$omp end parallel workshare
end subroutine
