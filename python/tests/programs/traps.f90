! Writes and reads values that trap when they are converted or compared, with padded edge chunks.
program traps
  use netcdf
  implicit none
  integer, parameter :: nx = 70, ny = 50
  integer :: file, dims(2), v, i, j, bits(nx, ny)
  real :: field(nx, ny), back(nx, ny)

  field = reshape([((280 + (i + 2*j)/64.0, i = 1, nx), j = 1, ny)], shape(field))
  field(10:20, 10:20) = nf90_fill_real
  bits = reshape(transfer(field, bits), shape(bits))
  bits(1:4, 1) = [int(z'7fa00001'), int(z'7f800000'), int(z'7f7fffff'), 1] ! signalling NaN, infinity, huge, subnormal
  field = reshape(transfer(bits, field), shape(field))

  call check(nf90_create("traps.nc", nf90_netcdf4, file))
  call check(nf90_def_dim(file, "x", nx, dims(1)))
  call check(nf90_def_dim(file, "y", ny, dims(2)))
  call check(nf90_def_var(file, "v", nf90_float, dims, v, chunksizes=[64, 32]))
  call check(nf90_def_var_filter(file, v, 40721, 1, [0]))
  call check(nf90_put_var(file, v, field))
  call check(nf90_close(file))

  call check(nf90_open("traps.nc", nf90_nowrite, file))
  call check(nf90_get_var(file, v, back))
  call check(nf90_close(file))
  if (any(transfer(back, bits) /= transfer(field, bits))) error stop "the bits differ"
  print *, "same bits"
contains
  subroutine check(status)
    integer, intent(in) :: status
    if (status /= nf90_noerr) error stop trim(nf90_strerror(status))
  end subroutine
end program
