package codecs

import (
	"math"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/sphere"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// HEALPix and reduced Gaussian grids have no rows of one length, so files keep their points in one long axis. This file
// recognizes such a grid by that length and by the values, and unfolds it into planes.

// Rows are the rows of a reduced grid, for [Options]. Only the usual global grids are recognized without them.
type Rows = sphere.Rows

// NewRows returns rows of those lengths, or nil if the encoder has no use for them.
func NewRows(lengths []int) *Rows { return sphere.NewRows(lengths) }

// unfolding is the memory for a block that is unfolded.
type unfolding[W element.Word] struct {
	candidates []sphere.Grid
	table      sphere.Table
	cells      []W
	axes       [4]int
}

// closeness is how much values differ from others, as the sum of [ints.Log2] over some places.
type closeness struct {
	left, above   int // from the neighbours in a layout
	between       int // from a point that is nearer than those in the block, but far away in the layout
	aboveIfInRows int // from the point that would lie above if the grid had plain rows

	uneven int // how many of the places do not lie on an even ramp, as a grid's own coordinates do
}

const closenessPlaces = 128

// These are the NaNs that numpy writes, so padding and missing values usually share a mask.
const (
	quietNaN32 = 0x7fc00000
	quietNaN64 = 0x7ff8000000000000
)

func measureCloseness[W element.Word](words []W, g *sphere.Grid, plainCols int) (c closeness) {
	// In Z order, a cell at multiples of this starts a square, so the point before it is no neighbour.
	const stride = 8
	rows, cols := (g.Rows-1)/stride, (g.Cols-1)/stride
	for k := range closenessPlaces {
		layer := words[k%(len(words)/g.Points)*g.Points:][:g.Points]
		place := ints.Scatter(k+1, g.Faces*rows*cols)
		face, row, col := place/(rows*cols), stride*(1+place/cols%rows), stride*(1+place%cols)
		point, above := g.Point(face, row, col), g.Point(face, row-1, col)
		if point == sphere.Padding || above == sphere.Padding {
			continue
		}
		from := func(other int) int {
			return ints.Log2Wide(uint64(ints.Zigzag(layer[point] - layer[(other+g.Points)%g.Points])))
		}
		if g.Kind == sphere.Nested {
			c.between += from(point - 1)
		} else {
			c.between += from((point + above) / 2)
		}
		c.left += from(g.Point(face, row, col-1))
		c.above += from(above)
		c.aboveIfInRows += from(point - plainCols)
		if !isEvenRamp(layer[max(point-2, 0):][:3]) {
			c.uneven++
		}
	}
	return c
}

// isEvenRamp reports whether the two steps between three words are the same, but for rounding.
func isEvenRamp[W element.Word](words []W) bool {
	const stepsPerRounding = 64
	step := words[1] - words[0]
	bend := words[2] - words[1] - step
	return ints.Zigzag(bend) <= ints.Zigzag(step)/stepsPerRounding
}

// findSphere returns the global grid that the block's rows hold, or nil. If they could also be plain grids, plainCols
// is the number of columns of those.
func (e *encoder[F, W]) findSphere(a Array, shape *field.Field, plainCols int, known *Rows) (best *sphere.Grid) {
	// clearGain is how much closer the neighbours must be, in 256ths of a bit. In a series or a wide image, whatever
	// its length, the point between is the closer one.
	const clearGain = 128
	if shape.Cols < minFlattened {
		return nil
	}
	u := &e.unfolding
	u.candidates = sphere.Candidates(u.candidates[:0], shape.Cols, known)
	lowest := math.MaxInt
	for i := range u.candidates {
		g := &u.candidates[i]
		// Padding is NaN, which costs next to nothing as a hole. Integers have no such value.
		isPadded := g.Cells() > g.Points
		if isPadded && (!a.Type.IsFloat() || g.Cells() > mostCells(shape)) {
			continue
		}
		c := measureCloseness(element.View[W](a.Data), g, plainCols)
		areNeighbours := max(c.left, c.above)+clearGain*closenessPlaces < c.between
		beatsRows := plainCols == 0 || c.above < c.aboveIfInRows
		// The rows of the grid's coordinates repeat, which the other methods see only in the long axis.
		areCoordinates := c.uneven < closenessPlaces/16
		if areNeighbours && beatsRows && !areCoordinates && c.left+c.above < lowest {
			best, lowest = g, c.left+c.above
		}
	}
	return best
}

// mostCells returns the size of the largest layout that a row of the block may have.
func mostCells(shape *field.Field) int {
	// This limit keeps the work in proportion to the block.
	const mostCellsPerPoint = 2
	return min(MaxValues/(shape.Planes*shape.Rows), mostCellsPerPoint*shape.Cols)
}

// unfoldedAxes returns the axes of an unfolded block. The faces of one grid are planes. Those of several grids make one
// plane each, so that the plane before is the same place at the level or time before.
func unfoldedAxes(shape *field.Field, g *sphere.Grid, axes *[4]int) []int {
	*axes = [4]int{shape.Planes, shape.Rows, g.Faces * g.Rows, g.Cols}
	if shape.Planes*shape.Rows == 1 {
		*axes = [4]int{1, g.Faces, g.Rows, g.Cols}
	}
	return axes[:]
}

func (e *encoder[F, W]) appendUnfolded(dst []byte, a Array, shape *field.Field, g *sphere.Grid, o Options) []byte {
	u := &e.unfolding
	nan := uint64(quietNaN32)
	if a.Type == element.Float64 {
		nan = quietNaN64
	}
	u.cells = element.Resize(u.cells, g.Cells()*shape.Planes*shape.Rows)
	sphere.Unfold(u.cells, element.View[W](a.Data), g, &u.table, W(nan))
	dst = g.Append(append(dst, byUnfolding))
	return e.appendParts(dst, Array{a.Type, unfoldedAxes(shape, g, &u.axes), element.AsBytes(u.cells)}, o)
}

// readUnfolded reads the start of a payload of method byUnfolding, and returns the rest.
func readUnfolded(shape *field.Field, src []byte) (sphere.Grid, []byte, error) {
	r := wire.NewReader(src[1:])
	g := sphere.Read(&r, shape.Cols, mostCells(shape))
	return g, r.Rest(), r.Err()
}

func isUnfolded(src []byte) bool { return len(src) > 0 && src[0] == byUnfolding }

func (d *decoder[F, W]) decodeUnfolded(a Array, src []byte) error {
	u := &d.unfolding
	shape := stack(a.Shape)
	g, src, err := readUnfolded(&shape, src)
	if err != nil {
		return err
	}
	u.cells = element.Resize(u.cells, g.Cells()*shape.Planes*shape.Rows)
	unfolded := Array{a.Type, unfoldedAxes(&shape, &g, &u.axes), element.AsBytes(u.cells)}
	if err := d.decodeParts(unfolded, src); err != nil {
		return err
	}
	sphere.Fold(element.View[W](a.Data), u.cells, &g, &u.table)
	return nil
}
