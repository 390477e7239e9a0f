package n320

import (
	"math"

	"github.com/gridpress/gridpress/codecs/internal/field"
)

const (
	patchCols   = 192     // the columns that the ripples are measured on
	patchPoints = 1 << 17 // and about how many points, on all planes
	stripCols   = 36      // the columns that a window is tested on
	// More of the best first rows, longitudes for each, and windows in all find more tropical cuts, more slowly.
	topsTried    = 32
	windowsTried = 24
	leftsTried   = 4
	// leastSalience is how many standard deviations above chance the ripples must stand for any window to be tested.
	leastSalience = 8
	// A misfit is a mean square in steps, for each degree of freedom. Rounding alone leaves 1/12.
	usefulMisfit = 1.5
	// leastChance is the misfit of a wrong window below which the field is so smooth that plain prediction does better.
	leastChance = 2.5
	// A window that is right on some rows only is not that many times better than a wrong one.
	decisive = 12
	// A window must be that many times better than a wrong one to be used at all.
	leastGain = 4
	// A strip is solved for so many steps, and a point's miss counts as no more than largestMiss.
	stripSteps, largestMiss = 16, 3
	// misfitPrior keeps a strip with few degrees of freedom from fitting by chance.
	misfitPrior = 8
)

// locate finds the window at which f is an interpolation, if that is worth using.
func locate(f *field.Field) (best window, found bool) {
	plane, left := liveliest(f)
	windows := measureRipples(f, left).windows(f)
	if len(windows) == 0 {
		return best, false
	}
	wrong := windows[0]
	wrong.left += ripplePeriod / 2
	chance := testStrip(f, wrong, plane, left)
	least := min(usefulMisfit, chance/leastGain)
	for _, w := range windows {
		if chance < leastChance || least < chance/decisive && found {
			break
		}
		misfit := testStrip(f, w, plane, left)
		if misfit < least {
			best, least, found = w, misfit, true
		}
	}
	return best, found
}

// sampledPlanes returns the planes that are looked at, spread evenly.
func sampledPlanes(f *field.Field) (planes []int) {
	n := min(f.Planes, 1+patchPoints/(f.Rows*min(f.Cols, patchCols)))
	for i := range n {
		planes = append(planes, (2*i+1)*f.Planes/(2*n))
	}
	return planes
}

// bend returns the size of the second difference at i, along a stride, or 0 by a hole.
func bend(f *field.Field, i, stride int) int32 {
	if f.Holes != nil && f.Holes[i-stride]|f.Holes[i]|f.Holes[i+stride] != 0 {
		return 0
	}
	d := f.Values[i-stride] - 2*f.Values[i] + f.Values[i+stride]
	return max(d, -d)
}

// logBend is about 16 times the binary logarithm of a bend, which makes rough and smooth places count alike.
func logBend(bend int32) int64 { return int64(math.Float32bits(float32(bend+2))>>19) - 128<<4 }

// liveliest returns the plane and the first column of the strip in which most points bend by more than rounding does.
func liveliest(f *field.Field) (plane, left int) {
	// About rowsSeen rows and every third column are seen. A bend counts in units of what rounding can cause.
	const rowsSeen, columnStride, roundingBend, largestCount = 64, 3, 4, 8
	most := -1
	for _, p := range sampledPlanes(f) {
		for first := 0; first == 0 || first+stripCols <= f.Cols; first += stripCols {
			lively := 0
			for y := 0; y < f.Rows; y += 1 + f.Rows/rowsSeen {
				for x := first + 1; x < min(first+stripCols, f.Cols)-1; x += columnStride {
					lively += int(min(bend(f, (p*f.Rows+y)*f.Cols+x, 1)/roundingBend, largestCount))
				}
			}
			if lively > most {
				most, plane, left = lively, p, first
			}
		}
	}
	return plane, left
}

// testStrip returns the misfit of a window on one strip of a plane.
func testStrip(f *field.Field, w window, plane, left int) float32 {
	w.left, w.cols = (w.left+left)%targetCols, min(stripCols, f.Cols)
	var values []int32
	var holes []byte
	for y := range f.Rows {
		at := (plane*f.Rows+y)*f.Cols + left
		values = append(values, f.Values[at:][:w.cols]...)
		if f.Holes != nil {
			holes = append(holes, f.Holes[at:][:w.cols]...)
		}
	}
	m := newMesh(w, holes)
	sources := newSolver(m).solve(values, stripSteps)
	freedom, sum := len(m.links), float32(0)
	for k := range m.links {
		miss := min(abs(misfit(&m.links[k], values, sources)), largestMiss)
		sum += mul(miss, miss)
	}
	for _, unused := range m.unused {
		freedom -= 1 - int(unused)
	}
	return (sum + misfitPrior) / float32(max(freedom, 1))
}
