package mesh

import (
	"bytes"
	"math"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// Detect returns the spacing of the mesh from which much of a plane was interpolated, or 0. It looks at a few cells.
func Detect(plane []float32, rows, cols int) int {
	const samples, leastHits = 32, 6
	if len(plane) < leastPoints {
		return 0
	}
	// Nearly all planes of other kinds are ruled out here.
	smooth := make([]int, 0, samples)
	for i := range samples {
		if index := ints.Scatter(i+1, len(plane)); isSmooth(plane[index:]) {
			smooth = append(smooth, index)
		}
	}
	// A plane from a wide mesh can pass for one from a narrow mesh, but not the other way round.
	for _, spacing := range Spacings {
		if len(smooth) < leastHits || !Fits(rows, cols, spacing) {
			continue
		}
		hits := 0
		for _, index := range smooth {
			if seemsInterpolated(plane, rows, cols, spacing, index) {
				hits++
			}
		}
		if hits >= leastHits {
			return spacing
		}
	}
	return 0
}

// isSmooth reports whether the first five values lie on a cubic but for rounding, and are not all equal.
func isSmooth(v []float32) bool {
	const mostNoise = 16 * Step
	if len(v) < 5 || v[0] == v[4] || v[0] != round(float64(v[0])) {
		return false
	}
	return math.Abs(float64(v[0])-4*float64(v[1])+6*float64(v[2])-4*float64(v[3])+float64(v[4])) <= mostNoise
}

// stencilAround returns four nodes of a first mesh, whose middle cell is at or near a point.
func stencilAround(point, points, spacing int) (nodes [stencil]int) {
	cells := cellsOf(points, spacing)
	first := min(max(point*cells/points-1, 0), cells+1-stencil)
	for i := range nodes {
		nodes[i] = nodeOf(first+i, points, spacing)
	}
	return nodes
}

// seemsInterpolated tries some points of the cell at an index of the plane.
func seemsInterpolated(plane []float32, rows, cols, spacing, index int) bool {
	down, across := stencilAround(index/cols, rows, spacing), stencilAround(index%cols, cols, spacing)
	r := Range{period: turn}
	var nodes [stencil][stencil]float64
	for i, row := range down {
		at := plane[row*cols:]
		nodes[i] = r.stencilOf([]float32{at[across[0]], at[across[1]], at[across[2]], at[across[3]]})
	}
	// Any predictor does well where the values are a function of the row plus one of the column.
	if nodes[0][0]-nodes[0][stencil-1] == nodes[stencil-1][0]-nodes[stencil-1][stencil-1] {
		return false
	}
	const middle = 1
	for row := down[middle] + 1; row < down[middle+1]; row += max(spacing/4, 1) {
		rowWeights := Axis(down[:]).weights(middle, row)
		for col := across[middle] + 1; col < across[middle+1]; col += max(spacing/4, 1) {
			colWeights := Axis(across[:]).weights(middle, col)
			var angles [stencil]float64
			for i := range angles {
				angles[i] = dot(&nodes[i], &colWeights)
			}
			if math.Mod(float64(r.value(angles, &rowWeights))-float64(plane[row*cols+col]), turn) != 0 {
				return false
			}
		}
	}
	return true
}

// Differences returns the part of the mesh in which two planes differ, and whether they do.
func (m Mesh) Differences(a, b []float32) (rows, cols Span, found bool) {
	var differing box
	left, end := m.Cols[0], m.Cols[m.Cols.cells()]+1
	for row := m.Rows[0]; row <= m.Rows[m.Rows.cells()]; row++ {
		first, second := a[row*m.stride:][left:end], b[row*m.stride:][left:end]
		if bytes.Equal(element.AsBytes(first), element.AsBytes(second)) {
			continue
		}
		from, to := 0, len(first)-1
		for math.Float32bits(first[from]) == math.Float32bits(second[from]) {
			from++
		}
		for math.Float32bits(first[to]) == math.Float32bits(second[to]) {
			to--
		}
		differing.add(row, left+from)
		differing.add(row, left+to)
	}
	if !differing.filled {
		return rows, cols, false
	}
	rows, cols = m.around(differing)
	return rows, cols, true
}
