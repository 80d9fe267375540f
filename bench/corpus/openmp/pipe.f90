! Stencils in three dimensions, with barriers: sound travels along a square pipe. The size is the pipe's planes.
module pipe
  use iso_c_binding
  implicit none
  private

  integer, parameter :: least = 2, most = least*2**11, side = 10
  real(c_double), allocatable, dimension(:, :, :) :: source, pressure, flow, work
  ! Thread-local, so its region cannot be carried.
  real(c_double) :: plane(side, side)
  !$omp threadprivate(plane)

  type, bind(c) :: sizes
    integer(c_long) :: least, most
  end type

contains

  type(sizes) function prepare() bind(c)
    integer :: i, j, k
    allocate (source(side, side, 0:most + 1))
    do concurrent (i=1:side, j=1:side, k=0:most + 1)
      source(i, j, k) = modulo(37*i + 11*j*j + 5*k, 101)/101d0
    end do
    allocate (pressure, flow, work, mold=source)
    pressure = 0; flow = 0; work = 0
    prepare = sizes(least, most)
  end function

  integer(c_int64_t) function step(planes) bind(c)
    integer(c_long), value :: planes
    integer :: i, j, k, n
    real(c_double) :: loudest
    n = int(planes)

    !$omp parallel do
    do k = 1, n
      pressure(:, :, k) = source(:, :, k) - 0.5d0*source(:, :, k - 1)
    end do
    pressure(:, :, n + 1) = 0

    !$omp parallel private(i, j)
    !$omp do
    do k = 1, n
      do j = 2, side - 1
        do i = 2, side - 1
          flow(i, j, k) = pressure(i - 1, j, k) + pressure(i + 1, j, k) + pressure(i, j - 1, k) &
                          + pressure(i, j + 1, k) + pressure(i, j, k - 1) + pressure(i, j, k + 1) - 6*pressure(i, j, k)
        end do
      end do
    end do
    !$omp do
    do k = 1, n
      pressure(:, :, k) = pressure(:, :, k) + 0.1d0*flow(:, :, k)
    end do
    !$omp end parallel

    ! Each plane is smoothed by a recurrence, there and back.
    !$omp parallel do private(j)
    do k = 1, n
      plane = pressure(:, :, k)
      do j = 2, side
        plane(:, j) = (plane(:, j) + plane(:, j - 1))/(2 + source(:, j, k))
      end do
      do j = side - 1, 1, -1
        plane(:, j) = (plane(:, j) + plane(:, j + 1))/(2 + source(:, j, k))
      end do
      work(:, :, k) = plane
    end do

    loudest = 0
    !$omp parallel do collapse(2) reduction(max:loudest)
    do k = 1, n
      do j = 1, side
        loudest = max(loudest, sum(work(:, j, k)**2))
      end do
    end do
    step = ieor(transfer(loudest, step), transfer(sum(work(:, 3, n)), step))
  end function
end module
