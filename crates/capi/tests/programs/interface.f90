! What the Fortran module adds: padded strings, kinds, indices from 1, and stat. It ends by failing without stat.
program interface
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use trimtab
  implicit none
  type(trimtab_choice) :: choice
  type(trimtab_scope) :: scope
  character(20) :: padded = 'method'
  integer :: stat, run, narrow
  integer(int64) :: wide

  call choice%begin(scope, stat=stat)
  if (stat /= trimtab_null) error stop 'a choice that was not created'
  call scope%end(stat)
  if (stat /= trimtab_state) error stop 'a scope that was not begun'
  call choice%create('c')
  call choice%add_variants(padded, [character(8) :: 'cg', 'bicgstab', 'lu'])
  call choice%add_integers('i', [1, 2])
  call choice%add_integers('wide', [2_int64**40])
  call choice%add_range('r', 5, 50, 5)
  call choice%add_range('s', -3_int64, -3_int64)
  call choice%add_range('empty', 2, 1, stat=stat)
  if (stat /= trimtab_invalid) error stop 'an empty range'
  if (trimtab_last_error() /= 'choice `c`: `empty` has no values') error stop 'message'

  !$omp parallel do private(scope) num_threads(4)
  do run = 1, 4000
    call choice%begin(scope, [trimtab_feature(padded), trimtab_feature(.true.), trimtab_feature(100)])
    call scope%set_work(merge(3.0_real64, 1.0_real64, scope%index(padded) == 2))
    call scope%report(1.0_real64)
  end do
  call choice%best(scope, [trimtab_feature('method'), trimtab_feature(1_int64), trimtab_feature(100.0)])
  if (scope%describe() /= 'method=bicgstab,i=1,wide=1099511627776,r=5,s=-3') error stop scope%describe()

  ! This is built to trap floating-point exceptions, and the most distant costs must raise none.
  do run = 1, 4000
    call choice%begin(scope, [trimtab_feature(huge(1.0_real64))])
    call scope%report(merge(0.0_real64, huge(1.0_real64), scope%index('i') == 2))
  end do

  call choice%pin('method=lu, r=35')
  call choice%begin(scope)
  call scope%get('r', narrow)
  call scope%get('wide', wide)
  if (scope%index('method') /= 3) error stop 'a pinned variant'
  if (narrow /= 35 .or. wide /= 2_int64**40) error stop 'pinned values'
  call scope%end()
  call choice%begin(scope, [trimtab_feature(0.5_real64)])
  call scope%cancel()
  call scope%end()
end program
