package families

import "github.com/gridpress/gridpress/lossy/internal/pyramid"

// The pyramid gives every point some error, so by itself it would turn a plateau into noise, and a mask of the plateau
// is dear. Instead the decoder snaps a whole interval of results to the plateau, and the encoder aims the plateau's
// points at the middle of that interval.
//
// Points within one tolerance of the plateau may join it, so they can be aimed anywhere between it and their own
// value. They form a ramp that keeps the field continuous, and so easy to predict.
//
// All numbers here are in the pyramid's unit, which is the tolerance.

// The ends of the range, as the sign of the way out of it.
const (
	belowLow  = -1
	aboveHigh = 1
)

// pushPastEnd returns a loader that aims the points on an end of the range at a depth beyond it.
// The decoder clamps whatever results there back to the end.
func pushPastEnd(load pyramid.Rows, end, outward, depth float32) pyramid.Rows {
	push := outward * depth
	return func(first int, values []float32) {
		load(first, values)
		for i, w := range values {
			if inside := float32((end - w) * outward); inside < 1 {
				values[i] = w + float32(push*(1-inside))
			}
		}
	}
}

// openDeadZone returns a loader that moves all values away from 0 by width, which closeDeadZone undoes.
func openDeadZone(load pyramid.Rows, width float32) pyramid.Rows {
	return func(first int, values []float32) {
		load(first, values)
		for i, w := range values {
			values[i] = w + float32(width*max(-1, min(1, w)))
		}
	}
}

// closeDeadZone returns a function that moves results towards 0 by width, but not past it, before it stores them.
// See method 132 in docs/format-lossy.md.
func closeDeadZone(store pyramid.Rows, width float32) pyramid.Rows {
	if width == 0 {
		return store
	}
	return func(first int, values []float32) {
		for i, w := range values {
			values[i] = w - max(-width, min(width, w))
		}
		store(first, values)
	}
}
