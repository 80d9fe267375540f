! Named choices for Fortran 2018: a program's own parameters and code variants, tuned as it runs.
! Compile this file with your program, since compiled modules suit only one compiler. See trimtab.h for details.
!
! Trailing blanks in names do not count. A subroutine that fails sets its optional `stat` to other than trimtab_ok, and
! trimtab_last_error() then says why. Without `stat`, and in a function, a failure stops the program with that message.
module trimtab
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: trimtab_choice, trimtab_scope, trimtab_feature, trimtab_last_error

  integer, parameter, public :: trimtab_ok = 0, trimtab_null = 1, trimtab_invalid = 2, trimtab_state = 3, &
                                trimtab_internal = 4

  ! A value that may change what is fastest: trimtab_feature(x), of an integer, real, logical or text.
  type, bind(c) :: trimtab_feature
    private
    integer(c_int64_t) :: opaque
  end type

  interface trimtab_feature
    module procedure of_int32, of_int64, of_float, of_double, of_logical, of_text
  end interface

  ! Named parameters that are tuned together. Once they are added, any number of threads may use it at once.
  type :: trimtab_choice
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create, destroy, add_variants, add_reals, begin, best, pin
    procedure, private :: add_integers32, add_integers64, add_range32, add_range64
    generic :: add_integers => add_integers32, add_integers64
    generic :: add_range => add_range32, add_range64
  end type

  ! What was chosen for one use of a choice. It can still be read after it has ended.
  type :: trimtab_scope
    private
    integer(c_int64_t) :: raw(16) = 0
  contains
    procedure :: end => end_scope, report, cancel, set_work, describe
    procedure :: index => get_index
    procedure, private :: get_int32, get_int64, get_double
    generic :: get => get_int32, get_int64, get_double
  end type

  interface
    integer(c_int) function c_new(name, choice) bind(c, name='trimtab_new')
      import
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: choice
    end function
    subroutine c_free(choice) bind(c, name='trimtab_free')
      import
      type(c_ptr), value :: choice
    end subroutine
    integer(c_int) function c_add_variants(choice, name, variants, count) bind(c, name='trimtab_add_variants')
      import
      type(c_ptr), value :: choice
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(in) :: variants(*)
      integer(c_size_t), value :: count
    end function
    integer(c_int) function c_add_integers(choice, name, values, count) bind(c, name='trimtab_add_integers')
      import
      type(c_ptr), value :: choice
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), intent(in) :: values(*)
      integer(c_size_t), value :: count
    end function
    integer(c_int) function c_add_reals(choice, name, values, count) bind(c, name='trimtab_add_reals')
      import
      type(c_ptr), value :: choice
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(in) :: values(*)
      integer(c_size_t), value :: count
    end function
    integer(c_int) function c_add_range(choice, name, first, last, step) bind(c, name='trimtab_add_range')
      import
      type(c_ptr), value :: choice
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: first, last, step
    end function
    integer(c_int) function c_pin(choice, settings) bind(c, name='trimtab_pin')
      import
      type(c_ptr), value :: choice
      character(kind=c_char), intent(in) :: settings(*)
    end function
    type(trimtab_feature) function c_number(number) bind(c, name='trimtab_number')
      import
      real(c_double), value :: number
    end function
    type(trimtab_feature) function c_text(text) bind(c, name='trimtab_text')
      import
      character(kind=c_char), intent(in) :: text(*)
    end function
    integer(c_int) function c_begin(choice, features, count, scope) bind(c, name='trimtab_begin')
      import
      type(c_ptr), value :: choice
      type(trimtab_feature), intent(in), optional :: features(*)
      integer(c_size_t), value :: count
      integer(c_int64_t), intent(inout) :: scope(16)
    end function
    integer(c_int) function c_best(choice, features, count, scope) bind(c, name='trimtab_best')
      import
      type(c_ptr), value :: choice
      type(trimtab_feature), intent(in), optional :: features(*)
      integer(c_size_t), value :: count
      integer(c_int64_t), intent(inout) :: scope(16)
    end function
    integer(c_int) function c_end(scope) bind(c, name='trimtab_end')
      import
      integer(c_int64_t), intent(inout) :: scope(16)
    end function
    integer(c_int) function c_report(scope, cost) bind(c, name='trimtab_report')
      import
      integer(c_int64_t), intent(inout) :: scope(16)
      real(c_double), value :: cost
    end function
    integer(c_int) function c_cancel(scope) bind(c, name='trimtab_cancel')
      import
      integer(c_int64_t), intent(inout) :: scope(16)
    end function
    integer(c_int) function c_set_work(scope, amount) bind(c, name='trimtab_set_work')
      import
      integer(c_int64_t), intent(inout) :: scope(16)
      real(c_double), value :: amount
    end function
    integer(c_int) function c_get_index(scope, name, value) bind(c, name='trimtab_get_index')
      import
      integer(c_int64_t), intent(in) :: scope(16)
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), intent(inout) :: value
    end function
    integer(c_int) function c_get_integer(scope, name, value) bind(c, name='trimtab_get_integer')
      import
      integer(c_int64_t), intent(in) :: scope(16)
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), intent(inout) :: value
    end function
    integer(c_int) function c_get_real(scope, name, value) bind(c, name='trimtab_get_real')
      import
      integer(c_int64_t), intent(in) :: scope(16)
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: value
    end function
    integer(c_int) function c_describe(scope, buffer, size, length) bind(c, name='trimtab_describe')
      import
      integer(c_int64_t), intent(in) :: scope(16)
      character(kind=c_char), intent(inout) :: buffer(*)
      integer(c_size_t), value :: size
      integer(c_size_t), intent(inout) :: length
    end function
    type(c_ptr) function c_last_error() bind(c, name='trimtab_last_error')
      import
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! Makes the choice, with no parameters. Add them before its first use.
  subroutine create(self, name, stat)
    class(trimtab_choice), intent(out) :: self
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    call check(c_new(terminated(name), self%handle), stat)
  end subroutine

  ! Frees the choice. Its scopes may not be used afterwards.
  subroutine destroy(self)
    class(trimtab_choice), intent(inout) :: self
    call c_free(self%handle)
    self%handle = c_null_ptr
  end subroutine

  ! Adds a parameter of named alternatives that have no order.
  subroutine add_variants(self, name, variants, stat)
    class(trimtab_choice), intent(in) :: self
    character(*), intent(in) :: name, variants(:)
    integer, intent(out), optional :: stat
    character(kind=c_char), allocatable, target :: texts(:, :)
    type(c_ptr) :: pointers(size(variants))
    integer :: i
    allocate (texts(len(variants) + 1, size(variants)))
    do i = 1, size(variants)
      texts(:, i) = transfer(terminated(variants(i)), texts(:, i))
      pointers(i) = c_loc(texts(1, i))
    end do
    call check(c_add_variants(self%handle, terminated(name), pointers, size(variants, kind=c_size_t)), stat)
  end subroutine

  ! add_integers and add_reals add a parameter of numbers, in an order in which neighbours cost about the same.
  subroutine add_integers32(self, name, values, stat)
    class(trimtab_choice), intent(in) :: self
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    call add_integers64(self, name, int(values, c_int64_t), stat)
  end subroutine

  subroutine add_integers64(self, name, values, stat)
    class(trimtab_choice), intent(in) :: self
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    call check(c_add_integers(self%handle, terminated(name), values, size(values, kind=c_size_t)), stat)
  end subroutine

  subroutine add_reals(self, name, values, stat)
    class(trimtab_choice), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    call check(c_add_reals(self%handle, terminated(name), values, size(values, kind=c_size_t)), stat)
  end subroutine

  ! add_range adds a parameter of the values that `do i = first, last, step` takes. The step must be positive.
  subroutine add_range32(self, name, first, last, step, stat)
    class(trimtab_choice), intent(in) :: self
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first, last
    integer(c_int32_t), intent(in), optional :: step
    integer, intent(out), optional :: stat
    integer(c_int64_t) :: stride
    stride = 1
    if (present(step)) stride = step
    call add_range64(self, name, int(first, c_int64_t), int(last, c_int64_t), stride, stat)
  end subroutine

  subroutine add_range64(self, name, first, last, step, stat)
    class(trimtab_choice), intent(in) :: self
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first, last
    integer(c_int64_t), intent(in), optional :: step
    integer, intent(out), optional :: stat
    integer(c_int64_t) :: stride
    stride = 1
    if (present(step)) stride = step
    call check(c_add_range(self%handle, terminated(name), first, last, stride), stat)
  end subroutine

  ! Holds the parameters in `settings`, such as 'order=ikj,tile=64'. '' frees them all.
  subroutine pin(self, settings, stat)
    class(trimtab_choice), intent(in) :: self
    character(*), intent(in) :: settings
    integer, intent(out), optional :: stat
    call check(c_pin(self%handle, terminated(settings)), stat)
  end subroutine

  ! Picks values for a context, and starts timing. Follow it with the scope's end, report or cancel.
  subroutine begin(self, scope, features, stat)
    class(trimtab_choice), intent(in) :: self
    type(trimtab_scope), intent(inout) :: scope
    type(trimtab_feature), intent(in), optional, contiguous :: features(:)
    integer, intent(out), optional :: stat
    call check(c_begin(self%handle, features, count_of(features), scope%raw), stat)
  end subroutine

  ! Gives the best values so far for a context, as a scope that has already ended.
  subroutine best(self, scope, features, stat)
    class(trimtab_choice), intent(in) :: self
    type(trimtab_scope), intent(inout) :: scope
    type(trimtab_feature), intent(in), optional, contiguous :: features(:)
    integer, intent(out), optional :: stat
    call check(c_best(self%handle, features, count_of(features), scope%raw), stat)
  end subroutine

  ! Ends the scope, whose cost is its time.
  subroutine end_scope(self, stat)
    class(trimtab_scope), intent(inout) :: self
    integer, intent(out), optional :: stat
    call check(c_end(self%raw), stat)
  end subroutine

  ! Ends the scope with a cost in place of its time.
  subroutine report(self, cost, stat)
    class(trimtab_scope), intent(inout) :: self
    real(c_double), intent(in) :: cost
    integer, intent(out), optional :: stat
    call check(c_report(self%raw, cost), stat)
  end subroutine

  ! Ends the scope without counting it.
  subroutine cancel(self, stat)
    class(trimtab_scope), intent(inout) :: self
    integer, intent(out), optional :: stat
    call check(c_cancel(self%raw), stat)
  end subroutine

  ! Divides the cost by an amount of work.
  subroutine set_work(self, amount, stat)
    class(trimtab_scope), intent(inout) :: self
    real(c_double), intent(in) :: amount
    integer, intent(out), optional :: stat
    call check(c_set_work(self%raw, amount), stat)
  end subroutine

  ! The position of a parameter's value among those declared, from 1. This is how to read variants.
  integer function get_index(self, name)
    class(trimtab_scope), intent(in) :: self
    character(*), intent(in) :: name
    integer(c_size_t) :: position
    position = 0
    call check(c_get_index(self%raw, terminated(name), position))
    if (position < 0 .or. position >= huge(get_index)) error stop 'trimtab: the index does not fit a default integer'
    get_index = int(position) + 1
  end function

  ! get gives the value of a parameter of numbers. A variable that is too narrow for it stops the program.
  subroutine get_int32(self, name, value, stat)
    class(trimtab_scope), intent(in) :: self
    character(*), intent(in) :: name
    integer(c_int32_t), intent(out) :: value
    integer, intent(out), optional :: stat
    integer(c_int64_t) :: wide
    call get_int64(self, name, wide, stat)
    if (wide > huge(value) .or. wide + 1 < -huge(value)) error stop 'trimtab: the value needs a 64-bit integer'
    value = int(wide, c_int32_t)
  end subroutine

  subroutine get_int64(self, name, value, stat)
    class(trimtab_scope), intent(in) :: self
    character(*), intent(in) :: name
    integer(c_int64_t), intent(out) :: value
    integer, intent(out), optional :: stat
    value = 0
    call check(c_get_integer(self%raw, terminated(name), value), stat)
  end subroutine

  subroutine get_double(self, name, value, stat)
    class(trimtab_scope), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), intent(out) :: value
    integer, intent(out), optional :: stat
    value = 0
    call check(c_get_real(self%raw, terminated(name), value), stat)
  end subroutine

  ! All the values, in the form that pin takes.
  function describe(self) result(text)
    class(trimtab_scope), intent(in) :: self
    character(:), allocatable :: text
    character(kind=c_char) :: nothing(1)
    integer(c_size_t) :: length
    length = 0
    call check(c_describe(self%raw, nothing, 0_c_size_t, length))
    allocate (character(length + 1) :: text)
    call check(c_describe(self%raw, text, len(text, c_size_t), length))
    text = text(:length)
  end function

  ! Why the latest failed call on this thread failed.
  function trimtab_last_error() result(text)
    character(:), allocatable :: text
    character(kind=c_char), pointer :: characters(:)
    call c_f_pointer(c_last_error(), characters, [c_strlen(c_last_error())])
    allocate (character(size(characters)) :: text)
    text = transfer(characters, text)
  end function

  type(trimtab_feature) function of_int32(value)
    integer(c_int32_t), intent(in) :: value
    of_int32 = c_number(real(value, c_double))
  end function

  type(trimtab_feature) function of_int64(value)
    integer(c_int64_t), intent(in) :: value
    of_int64 = c_number(real(value, c_double))
  end function

  type(trimtab_feature) function of_float(value)
    real(c_float), intent(in) :: value
    of_float = c_number(real(value, c_double))
  end function

  type(trimtab_feature) function of_double(value)
    real(c_double), intent(in) :: value
    of_double = c_number(value)
  end function

  type(trimtab_feature) function of_logical(value)
    logical, intent(in) :: value
    of_logical = c_number(merge(1.0_c_double, 0.0_c_double, value))
  end function

  type(trimtab_feature) function of_text(value)
    character(*), intent(in) :: value
    of_text = c_text(terminated(value))
  end function

  ! The length is not deferred, because gfortran keeps a deferred one in static storage, which threads would share.
  pure function terminated(text)
    character(*), intent(in) :: text
    character(len(text) + 1, c_char) :: terminated
    terminated = text
    terminated(len_trim(text) + 1:) = c_null_char
  end function

  pure integer(c_size_t) function count_of(features)
    type(trimtab_feature), intent(in), optional :: features(:)
    count_of = 0
    if (present(features)) count_of = size(features, kind=c_size_t)
  end function

  subroutine check(status, stat)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    if (present(stat)) then
      stat = status
    else if (status /= trimtab_ok) then
      error stop 'trimtab: '//trimtab_last_error()
    end if
  end subroutine

end module
