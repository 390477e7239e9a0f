//go:build !guardpages

package element

// Resize returns a slice of n values that reuses buffer where it is large enough. The contents are undefined.
func Resize[T any](buffer []T, n int) []T {
	if cap(buffer) < n {
		return make([]T, n)
	}
	return buffer[:n]
}
