package predict

import (
	"encoding/binary"

	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/field"
	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/codecs/rans"
	"github.com/gridpress/gridpress/internal/simd"
)

// ValueBits is the size of the values that the predictor takes. With fractionBits it fills a 32-bit lane.
const ValueBits = 32 - fractionBits

// A cell's flags.
const (
	noLeft = 1 // it has no step from the left, so its guess is the value above
	noUp   = 2 // it has no step from above
	hole   = noLeft | noUp | rans.Skip
)

// slack is how far past a span the kernels may read and write, so that they need no code for the last few cells.
const slack = 5 * simd.Lanes

// grid is a field with its padding. Cells and rows are counted through all planes, padding included.
type grid struct {
	*field.Field
	model
	stride     int // cells in a row
	planeRows  int
	planeCells int
	flags      []byte
	holes      []byte   // one plane's, padded
	gradients  []uint32 // a ring of planes
	ring       int      // how many
	taps       []tap
	scales     []float32 // for each tap, its plane's unit in this plane's units
}

// reset lays f out, with gradients kept for that many planes besides those that taps reach back to.
func (g *grid) reset(f *field.Field, planes int) {
	g.Field, g.stride, g.planeRows = f, f.Cols+1, f.Rows+1
	g.planeCells = g.planeRows * g.stride
	g.ring = min(max(g.lags[0], g.lags[1])+planes, f.Planes)
	g.setFlags()
}

// newRing returns room for the gradients, in buffer. Nothing writes to the row of holes before a plane, nor to those
// around the ring, so they are cleared here.
func newRing[T uint32 | int64](g *grid, buffer []T) []T {
	ring := element.Resize(buffer, g.gradientAt(g.ring-1, g.planeRows+1)+2*slack)
	clear(ring[:slack])
	for plane := range g.ring {
		clear(ring[g.gradientAt(plane, 0):][:g.stride])
	}
	clear(ring[g.gradientAt(g.ring-1, g.planeRows):])
	return ring
}

func (g *grid) cells() int { return g.Planes * g.planeCells }

// gradientAt returns where the gradients of a row of a plane start.
func (g *grid) gradientAt(plane, row int) int {
	return slack + plane%g.ring*g.planeCells + row*g.stride
}

// row returns the field's values for a row of a plane, which counts from 1.
func (g *grid) row(plane, row int) []int32 {
	return g.Values[(plane*g.Rows+row-1)*g.Cols:][:g.Cols]
}

func (g *grid) setFlags() {
	g.flags, g.holes = element.Resize(g.flags, g.cells()+slack), element.Resize(g.holes, g.planeCells+slack)
	if g.Holes == nil {
		g.holes = g.holes[:min(3*g.stride, g.planeCells)]
	}
	ints.Fill(g.holes, 1)
	for plane := range g.Planes {
		flags := g.flags[plane*g.planeCells:][:g.planeCells]
		if g.Holes != nil {
			ints.CopyRows(g.holes[g.stride:], g.Holes[plane*g.Rows*g.Cols:], g.stride, g.Cols, g.Cols, g.Rows)
			g.link(flags)
			continue
		}
		if plane > 0 {
			copy(flags, g.flags)
			continue
		}
		known := min(3, g.planeRows)
		for row := 1; row < known; row++ {
			clear(g.holes[row*g.stride:][:g.Cols])
		}
		g.link(flags[:known*g.stride])
		for done := known * g.stride; done < len(flags); {
			done += copy(flags[done:], flags[2*g.stride:done])
		}
	}
}

// link sets the flags of a plane's first rows from g.holes.
func (g *grid) link(flags []byte) {
	ints.Fill(flags[:g.stride], hole)
	flags, here := flags[g.stride:], g.holes[g.stride-1:]
	n := simd.Whole(len(flags)) &^ 31
	if n > 0 {
		linkVector(flags[:n], g.holes, here)
	}
	const ones = 0x0101010101010101
	isSet := func(holes []byte) uint64 {
		word := binary.LittleEndian.Uint64(holes)
		return (word | (word&(0x7f*ones) + 0x7f*ones)) >> 7 & ones
	}
	// Eight at a time; what runs over is slack, or is set later.
	for i := n; i < len(flags); i += 8 {
		binary.LittleEndian.PutUint64(flags[i:i+8], isSet(here[i+1:i+9])*hole|isSet(here[i:i+8])*noLeft|isSet(g.holes[i:i+8])*noUp)
	}
}

// linked has the halves of a gradient that each pair of noLeft and noUp keeps.
var linked = [4]uint32{0xffffffff, 0xffff0000, 0x0000ffff, 0}

func gradient(value, left, up uint32, flags uint32) uint32 {
	return ((value-left)&0xffff | (value-up)<<16) & linked[flags&3]
}

// setGradients stores those of some rows of a plane. values starts with the row above them.
func (g *grid) setGradients(plane, row, rows int, values []uint32) {
	out := g.gradients[g.gradientAt(plane, row):][:rows*g.stride]
	here, flags := values[g.stride-1:][:len(out)+1], g.flags[plane*g.planeCells+row*g.stride:][:len(out)]
	if n := simd.Whole(len(out)); n > 0 {
		gradientsVector(out[:n], values, here, flags)
		last := len(out) - simd.Lanes
		gradientsVector(out[last:], values[last:], here[last:], flags[last:])
		return
	}
	for i := range out {
		out[i] = gradient(here[i+1], here[i], values[i], uint32(flags[i]))
	}
}
