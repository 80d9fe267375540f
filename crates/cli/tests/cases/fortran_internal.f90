! A member passes an internal procedure as an argument. Its trampoline is code on the member's stack.
module integrals
  implicit none
contains
  integer function summed(f)
    interface
      integer function f(i)
        integer, intent(in) :: i
      end function
    end interface
    !$omp barrier
    summed = f(1) + f(2)
  end function

  integer function scaled(factor)
    integer, intent(in) :: factor
    scaled = summed(times)
  contains
    integer function times(i)
      integer, intent(in) :: i
      times = i * factor
    end function
  end function
end module

program internal
  use integrals
  use omp_lib
  implicit none
  integer :: round
  do round = 1, 460
    !$omp parallel num_threads(max(2, omp_get_max_threads()))
    if (round > 440) then
      if (scaled(omp_get_thread_num() + round) /= 3 * (omp_get_thread_num() + round)) error stop 'wrong frame'
    end if
    !$omp end parallel
  end do
  print '(a)', 'ok'
end program
