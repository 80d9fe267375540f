subroutine multiplies(a, b, c, n)
  integer :: n
  real(8) :: a(n, n), b(n, n), c(n, n)
  c = matmul(a, b)
end subroutine

subroutine writes(n)
  integer :: n
  if (n < 0) print *, n
end subroutine

subroutine draws(x)
  real(8) :: x
  call random_number(x)
end subroutine
