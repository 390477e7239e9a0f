// Package sphere lays the points of a global grid, which files keep in one long axis, out in planes whose neighbours
// are neighbours on the Earth. docs/format.md, "Unfolded grids", defines the layouts.
package sphere

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// Kind is a family of grids, by its number in the format.
type Kind int

// The kinds.
const (
	Nested     Kind = iota // squares in Z order, as HEALPix's nested faces are, and so most chunks of them
	Rings                  // HEALPix in ring order
	Octahedral             // ECMWF's octahedral reduced Gaussian grids
	Reduced                // any rows, such as those of a reduced Gaussian grid or of a part of one
)

// Band is some rows of one length.
type Band struct{ Length, Rows int }

// mostBands bounds what a decoder allocates. The finest grid in use has 5,120 rows.
const mostBands = 1 << 13

// Rows are the rows of a Reduced grid that a caller knows of.
type Rows struct{ bands []Band }

// NewRows returns rows of those lengths, or nil if no layout holds them.
func NewRows(lengths []int) *Rows {
	var bands []Band
	for _, length := range lengths {
		last := len(bands) - 1
		switch {
		case length <= 0:
		case last >= 0 && bands[last].Length == length:
			bands[last].Rows++
		default:
			bands = append(bands, Band{Length: length, Rows: 1})
		}
	}
	if len(bands) == 0 || len(bands) > mostBands {
		return nil
	}
	return &Rows{bands}
}

// Grid is a layout of points in faces of rows and columns.
type Grid struct {
	Kind              Kind
	Points            int
	Faces, Rows, Cols int
	Bands             []Band // of a Reduced grid
}

// Cells returns the size of the layout. Only that of a Reduced grid has more cells than points.
func (g *Grid) Cells() int { return g.Faces * g.Rows * g.Cols }

// newGrid returns the grid of a kind with that many points, or false. Only a Reduced grid needs bands.
func newGrid(kind Kind, points int, bands []Band) (Grid, bool) {
	g := Grid{Kind: kind, Points: points, Bands: bands}
	switch kind {
	case Nested:
		g.Rows = 1 << (bits.TrailingZeros(uint(points)) / 2)
		if points == 3*g.Rows*g.Rows && g.Rows > 1 { // This is a whole sphere, whose faces are half as wide.
			g.Rows /= 2
		}
		g.Faces, g.Cols = points/(g.Rows*g.Rows), g.Rows
	case Rings:
		g.Rows = int(math.Sqrt(float64(points / 12)))
		g.Faces, g.Cols = 12, g.Rows
	case Octahedral:
		// There are 4N(N + 9) points, which is (2N + 9)² - 81.
		g.Rows = (int(math.Sqrt(float64(points+81))) - 9) / 2
		g.Faces, g.Cols = 4, g.Rows+9
	default:
		g.Faces = 1
		for _, band := range bands {
			g.Rows += band.Rows
			g.Cols = max(g.Cols, band.Length)
			points -= band.Rows * band.Length
		}
		return g, points == 0
	}
	return g, g.Cells() == points
}

// minRows is the fewest rows of a face for which a layout gains about 5% on real fields.
var minRows = [...]int{Nested: 32, Rings: 32, Octahedral: 64, Reduced: 256}

// minKnownSide is the same for the rows and columns of a part of the globe, whose rows line up better.
const minKnownSide = 32

// Candidates appends the grids that have that many points. The known rows may be nil.
func Candidates(dst []Grid, points int, known *Rows) []Grid {
	start := len(dst)
	for kind := Nested; kind <= Reduced; kind++ {
		var bands []Band
		if kind == Reduced {
			bands = classicGrids()[points]
		}
		if g, fits := newGrid(kind, points, bands); fits && g.Rows >= minRows[kind] {
			dst = append(dst, g)
		}
	}
	isGaussian := func(g Grid) bool { return g.Kind >= Octahedral }
	if known == nil || slices.ContainsFunc(dst[start:], isGaussian) {
		return dst
	}
	g, fits := newGrid(Reduced, points, known.bands)
	if fits && min(g.Rows, g.Cols) >= minKnownSide {
		dst = append(dst, g)
	}
	return dst
}

// Append appends what [Read] needs beside the number of points.
func (g *Grid) Append(dst []byte) []byte {
	dst = wire.AppendCount(dst, int(g.Kind))
	if g.Kind == Reduced {
		dst = wire.AppendCount(dst, len(g.Bands))
		for _, band := range g.Bands {
			dst = wire.AppendCount(dst, band.Length)
			dst = wire.AppendCount(dst, band.Rows)
		}
	}
	return dst
}

// Read returns a grid of that many points, whose layout has at most mostCells. A failure stays with the reader.
func Read(r *wire.Reader, points, mostCells int) Grid {
	kind := Kind(r.Count(int(Reduced)))
	var bands []Band
	if kind == Reduced {
		bands = make([]Band, r.Count(mostBands))
		for i := range bands {
			bands[i].Length = r.Count(points)
			bands[i].Rows = r.Count(points)
		}
	}
	g, fits := newGrid(kind, points, bands)
	if !fits || g.Cells() > mostCells {
		r.Fail("the grid does not fit the block")
	}
	return g
}

// Padding stands in place of a point at a cell that has none.
const Padding = -1

// Point returns which point lies at a cell.
func (g *Grid) Point(face, row, col int) int {
	switch g.Kind {
	case Nested:
		return face*g.Rows*g.Cols + (spreadBits(col) | spreadBits(row)<<1)
	case Rings:
		return ringPoint(g.Rows, face, row, col)
	case Octahedral:
		return g.octahedralPoint(face, row, col)
	}
	start, length := g.reducedRow(row)
	if col >= length {
		return Padding
	}
	return start + col
}

// spreadBits moves the 16 low bits of a number to the even places.
func spreadBits(n int) int {
	n = (n | n<<8) & 0x00ff00ff
	n = (n | n<<4) & 0x0f0f0f0f
	n = (n | n<<2) & 0x33333333
	return (n | n<<1) & 0x55555555
}

// ringPoint returns the index in ring order of a pixel of HEALPix (Górski and others, 2005). Its column counts to the
// north-east from its face's southern corner, and its row to the north-west.
func ringPoint(side, face, row, col int) int {
	ring := (face/4+2)*side - 1 - row - col // from 1, at the north pole
	quarter := min(ring, side, 4*side-ring)
	var start int
	shift := 1 // in half pixels, of the ring's first pixel from longitude 0
	switch {
	case ring < side:
		start = 2 * ring * (ring - 1)
	case ring > 3*side:
		start = 12*side*side - 2*quarter*(quarter+1)
	default:
		start = 2*side*(side-1) + 4*side*(ring-side)
		shift = (ring + side + 1) & 1
	}
	halfPixels := (2*(face%4)+1-face/4%2)*quarter + col - row - shift
	if halfPixels < 0 {
		halfPixels += 8 * quarter
	}
	return start + halfPixels/2
}

// octahedralPoint takes a face for each quarter of the longitudes. From the pole to the equator a quarter's rows grow
// by a point each, and from there on they shrink, so a northern and a southern row together always fill a row.
func (g *Grid) octahedralPoint(face, row, col int) int {
	const first = 5 // points in a quarter of the row next to a pole
	before := func(rows int) int { return 2 * rows * (rows + 2*first - 1) }
	north := first + row
	if col < north {
		return before(row) + face*north + col
	}
	return g.Points - before(g.Rows-row) + face*(g.Cols-north) + col - north
}

// reducedRow returns a row's first point and its length.
func (g *Grid) reducedRow(row int) (start, length int) {
	for _, band := range g.Bands {
		if row < band.Rows {
			return start + row*band.Length, band.Length
		}
		start += band.Rows * band.Length
		row -= band.Rows
	}
	return start, 0
}

// Table holds the point of every cell of a grid. It is kept from block to block, since all have the same grid.
type Table struct {
	grid   Grid
	points []int32
}

func (t *Table) of(g *Grid) []int32 {
	if t.grid.Kind == g.Kind && t.grid.Points == g.Points && slices.Equal(t.grid.Bands, g.Bands) {
		return t.points
	}
	t.grid = *g
	t.points = element.Resize(t.points, g.Cells())
	if g.Kind == Reduced { // Finding a row takes too long to do for each cell.
		fillRows(t.points, g)
		return t.points
	}
	for line := range g.Faces * g.Rows {
		cells := t.points[line*g.Cols:][:g.Cols]
		face, row := line/g.Rows, line%g.Rows
		for col := range cells {
			cells[col] = int32(g.Point(face, row, col))
		}
	}
	return t.points
}

func fillRows(cells []int32, g *Grid) {
	start := 0
	for _, band := range g.Bands {
		for range band.Rows {
			for col := range cells[:g.Cols] {
				cells[col] = Padding
				if col < band.Length {
					cells[col] = int32(start + col)
				}
			}
			cells = cells[g.Cols:]
			start += band.Length
		}
	}
}

// Unfold lays out one grid's points after another, with a word in the cells that have none.
func Unfold[W element.Word](cells, points []W, g *Grid, t *Table, padding W) {
	table := t.of(g)
	for layer := range len(points) / g.Points {
		from, to := points[layer*g.Points:][:g.Points], cells[layer*len(table):][:len(table)]
		for i, point := range table {
			if point == Padding {
				to[i] = padding
			} else {
				to[i] = from[point]
			}
		}
	}
}

// Fold undoes [Unfold].
func Fold[W element.Word](points, cells []W, g *Grid, t *Table) {
	table := t.of(g)
	for layer := range len(points) / g.Points {
		from, to := cells[layer*len(table):][:len(table)], points[layer*g.Points:][:g.Points]
		for i, point := range table {
			if point != Padding {
				to[point] = from[i]
			}
		}
	}
}
