package wire

import "github.com/gridpress/gridpress/internal/element"

// Window reads input in place, for kernels that do not watch for its end. Near the end it moves to a longer copy.
type Window struct {
	data []byte
	left int // negative once it has run past the end
	tail []byte
}

// Reset starts w on data.
func (w *Window) Reset(data []byte) { w.data, w.left = data, len(data) }

// Next returns at least n bytes. Those past the end are undefined.
func (w *Window) Next(n int) []byte {
	rest := w.data
	if len(rest) < n {
		w.tail = element.Resize(w.tail, 2*n)
		w.data = w.tail
		copy(w.tail, rest)
	}
	return w.data
}

// Skip moves past n of the bytes that Next returned.
func (w *Window) Skip(n int) { w.data, w.left = w.data[n:], w.left-n }

// Finish lets go of the input, and reports whether exactly all of it was read.
func (w *Window) Finish() bool {
	w.data = nil
	return w.left == 0
}
