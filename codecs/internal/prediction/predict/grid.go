package predict

import (
	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
)

// ValueBits is the size of the values that the predictor takes. With fractionBits it fills a 32-bit lane.
const ValueBits = 32 - fractionBits

// slack is how far past a span the kernels may read and write, so that they need no code for the last few cells.
const slack = 5 * simd.Lanes

// grid is a field with its padding. Cells and rows are counted through all planes, padding included.
type grid struct {
	*field.Field
	model
	stride     int        // cells in a row
	planeRows  int        // rows in a plane
	planeCells int        // cells in a plane
	flags      []byte     // each cell's flags; see setFlags
	flagsSuit  flagLayout // the fields that those flags serve, if they have no holes
	window     int        // the most flags that are asked for at once
	rowsCut    int        // how many rows are left out of the plane whose flags are stored
	holes      []byte     // one plane's holes, padded
	gradients  []uint32   // the gradients of a ring of planes
	ring       int        // how many planes the ring has
	ringRows   int        // how many rows it keeps of each; a lone plane keeps fewer than it has
	firstRow   int        // the first row that a lone plane keeps
	taps       []tap
	tapRoom    [maxTaps]tap
	scales     [maxTaps]float32 // for each tap, its plane's unit in this plane's units
}

// reset lays f out, with gradients kept for that many planes besides those that taps reach back to.
// It is worked on that many rows at a time.
func (g *grid) reset(f *field.Field, planes, rows int) {
	g.Field = f
	g.stride = f.Cols + 1
	g.planeRows = f.Rows + 1
	g.planeCells = g.planeRows * g.stride
	g.ring = min(max(g.lags[0], g.lags[1])+planes, f.Planes)
	g.ringRows, g.firstRow = g.planeRows, 0
	if f.Planes == 1 {
		g.ringRows = min(g.ringRows, rows+1)
	}
	g.window = max(min(rows, f.Rows)*g.stride, history.MostFlags)
	g.setFlags()
}

// newRing returns room for the gradients, in buffer. Nothing writes to the row of holes before a plane, nor to those
// around the ring, so they are cleared here.
func newRing[T uint32 | int64](g *grid, buffer []T) []T {
	ring := element.Resize(buffer, g.gradientAt(g.ring-1, g.ringRows+1)+2*slack)
	clear(ring[:slack])
	for plane := range g.ring {
		clear(ring[g.gradientAt(plane, 0):][:g.stride])
	}
	clear(ring[g.gradientAt(g.ring-1, g.ringRows):])
	return ring
}

// Cell returns the number of the cell that holds a point of f, whose row is counted through all planes.
func Cell(f *field.Field, row, col int) int { return (row+row/f.Rows+1)*(f.Cols+1) + col }

func (g *grid) cells() int { return g.Planes * g.planeCells }

// gradientAt returns where the gradients of a row of a plane start.
func (g *grid) gradientAt(plane, row int) int {
	return slack + plane%g.ring*g.planeCells + (row-g.firstRow)*g.stride
}

// makeRoom makes sure that the ring has those rows of a plane, and the one above them.
func makeRoom[T uint32 | int64](g *grid, ring []T, row, rows int) {
	if row+rows > g.firstRow+g.ringRows {
		copy(ring[slack:][:g.stride], ring[g.gradientAt(0, row-1):])
		g.firstRow = row - 1
	}
}

// hasValues reports whether any point of a span is not a hole.
func (g *grid) hasValues(s span) bool {
	return s.row > 0 && !g.AllHoles((s.plane*g.Rows+s.row-1)*g.Cols, s.rows*g.Cols)
}

func (g *grid) flagsOf(s span) []byte {
	return g.Flags(s.plane*g.planeCells+s.row*g.stride, s.rows*g.stride)
}

// linked has the halves of a gradient that each pair of noLeft and noUp keeps.
var linked = [4]uint32{0xffffffff, 0xffff0000, 0x0000ffff, 0}

func gradient(value, left, up uint32, flags uint32) uint32 {
	return ((value-left)&0xffff | (value-up)<<16) & linked[flags&3]
}

// setGradients stores the gradients of some rows of a plane. values starts with the row above them.
func (g *grid) setGradients(plane, row, rows int, values []uint32) {
	out := g.gradients[g.gradientAt(plane, row):][:rows*g.stride]
	here := values[g.stride-1:][:len(out)+1]
	flags := g.flagsOf(span{plane, row, rows})
	n := simd.Whole(len(out))
	if n > 0 {
		gradientsVector(out[:n], values, here, flags)
		last := len(out) - simd.Lanes
		gradientsVector(out[last:], values[last:], here[last:], flags[last:])
		return
	}
	for i := range out {
		out[i] = gradient(here[i+1], here[i], values[i], uint32(flags[i]))
	}
}
