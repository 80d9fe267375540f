! Tunes the relaxation factor of a Poisson solver for each grid. The cost is the number of sweeps.
!
!   gfortran -O2 $(pkg-config --variable=fortran_module trimtab) relax.f90 $(pkg-config --libs trimtab)
program relax
  use, intrinsic :: iso_fortran_env, only: real64
  use trimtab
  implicit none
  type(trimtab_choice) :: solver
  type(trimtab_scope) :: scope
  real(real64) :: omega
  integer :: n, step, i

  call solver%create('solver')
  call solver%add_reals('omega', [(i/20.0_real64, i=20, 39)])
  do n = 8, 32, 24
    do step = 1, 100
      call solver%begin(scope, [trimtab_feature(n), trimtab_feature('poisson')])
      call scope%get('omega', omega)
      call scope%report(real(sweeps(n, omega), real64))
    end do
    call solver%best(scope, [trimtab_feature(n), trimtab_feature('poisson')])
    print '(a, i0, 2a)', 'n=', n, ' best: ', scope%describe()
  end do
  call solver%destroy()

contains

  integer function sweeps(n, omega)
    integer, intent(in) :: n
    real(real64), intent(in) :: omega
    real(real64) :: u(0:n + 1, 0:n + 1), residual, largest
    integer :: i, j
    u = 0
    do sweeps = 1, 10000
      largest = 0
      do j = 1, n
        do i = 1, n
          residual = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) + 1)/4 - u(i, j)
          u(i, j) = u(i, j) + omega*residual
          largest = max(largest, abs(residual))
        end do
      end do
      if (largest < 1e-6_real64) exit
    end do
  end function

end program
