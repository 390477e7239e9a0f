package mesh

import "math"

// Tolerance is the most by which a value from [Fit] differs from the function's, whole turns apart.
const Tolerance = 2 * Step

// A Function fills dst with its angles along a row, from a column on. They lie in [-180, 180] or [0, 360], or are NaN.
type Function func(dst []float64, row, col int)

// Fit fills a plane with values that are within Tolerance of a function, and are cheap to store. It calls the function
// for few points if that is smooth in most places.
func Fit(plane []float32, rows, cols int, f Function) {
	for _, spacing := range Spacings {
		if !Fits(rows, cols, spacing) {
			continue
		}
		m := New(rows, cols, spacing)
		exact, nodes := m.evaluate(f)
		r := RangeOf(nodes)
		rough := m.roughPart(exact, r)
		// Detect needs to see the first mesh.
		if (rough.bottom-rough.top)*(rough.right-rough.left) > rows*cols/2 {
			continue
		}
		m.Interpolate(plane, nodes, r)
		for rough.filled {
			m, _ = m.Refine(m.around(rough))
			exact, nodes = m.evaluate(f)
			m.Interpolate(plane, nodes, r)
			rough = m.roughPart(exact, r)
		}
		return
	}
	roundEveryPoint(plane, cols, f)
}

// roundEveryPoint uses the widest lattice that keeps the tolerance.
func roundEveryPoint(plane []float32, cols int, f Function) {
	const step = 2 * Tolerance
	const piece = 4096 // A plane may be one long row.
	buffer := make([]float64, min(cols, piece))
	for at := 0; at < len(plane); {
		angles := buffer[:min(cols-at%cols, piece)]
		f(angles, at/cols, at%cols)
		for i, angle := range angles {
			// Adding zero turns -0 into 0, which lies on the lattice.
			plane[at+i] = float32(math.RoundToEven(angle/step)*step + 0)
		}
		at += len(angles)
	}
}

// evaluate returns the function at the nodes, as it is and rounded.
func (m Mesh) evaluate(f Function) (exact []float64, nodes []float32) {
	exact = make([]float64, len(m.Rows)*len(m.Cols))
	nodes = make([]float32, len(exact))
	for i := range exact {
		f(exact[i:i+1], m.Rows[i/len(m.Cols)], m.Cols[i%len(m.Cols)])
		nodes[i] = round(exact[i])
	}
	return exact, nodes
}

// safety allows for a fourth derivative that is larger within a cell than the nodes around it show.
const safety = 2

// roughPart returns a box around the cells in which interpolation may be off by more than the tolerance.
func (m Mesh) roughPart(exact []float64, r Range) (rough box) {
	stride := len(m.Cols)
	across := errorTerms(m.Cols)
	for row, vertical := range errorTerms(m.Rows) {
		for col, horizontal := range across {
			// The error is estimated along the cell's four edges, and the rounding of nodes and values is added.
			var alongRows, alongCols float64
			for edge := range 2 {
				alongRows = max(alongRows, horizontal.estimate(exact[(row+edge)*stride:], 1, r))
				alongCols = max(alongCols, vertical.estimate(exact[col+edge:], stride, r))
			}
			rounding := Step / 2 * (1 + vertical.gain*horizontal.gain)
			smooth := safety*(alongRows+alongCols)+rounding <= Tolerance
			if !smooth && (vertical.needed || horizontal.needed) {
				rough.add(m.Rows[row], m.Cols[col])
				rough.add(m.Rows[row+1], m.Cols[col+1])
			}
		}
	}
	return rough
}

// An errorTerm tells the error of interpolation within a cell, along one axis.
type errorTerm struct {
	needed bool    // whether the cell has points that are not nodes
	gain   float64 // the most by which errors of the nodes are magnified
	// The error is estimated twice, with a fifth node before the stencil and with one after it, where there is room.
	firstNodes [2]int
	weights    [2][stencil + 1]float64
}

// errorTerms uses Newton's remainder: the fourth divided difference, times the product of the distances to the nodes.
func errorTerms(a Axis) []errorTerm {
	terms := make([]errorTerm, a.cells())
	for cell := range terms {
		term := &terms[cell]
		term.needed = a[cell+1]-a[cell] > 1
		first := a.firstNode(cell)
		largestProduct := 0.0
		for point := a[cell]; point < a[cell+1]; point++ {
			product, gain := 1.0, 0.0
			for i, weight := range a.weights(cell, point) {
				product *= float64(point - a[first+i])
				gain += math.Abs(weight)
			}
			largestProduct = max(largestProduct, math.Abs(product))
			term.gain = max(term.gain, gain)
		}
		// Refining three cells gives only four nodes if they are adjacent points, where nothing is interpolated.
		if len(a) == stencil {
			continue
		}
		term.firstNodes = [2]int{max(first-1, 0), min(first, len(a)-stencil-1)}
		for side, start := range term.firstNodes {
			nodes := a[start:][:stencil+1]
			for i, node := range nodes {
				term.weights[side][i] = largestProduct
				for _, other := range nodes {
					if other != node {
						term.weights[side][i] /= float64(node - other)
					}
				}
			}
		}
	}
	return terms
}

// estimate returns the error along a line of nodes that are stride apart, or NaN if one of them is.
func (e *errorTerm) estimate(nodes []float64, stride int, r Range) (largest float64) {
	for side, start := range e.firstNodes {
		sum := 0.0
		for i, weight := range e.weights[side] {
			if weight != 0 {
				sum += weight * r.near(nodes[(start+i)*stride], nodes[start*stride])
			}
		}
		largest = max(largest, math.Abs(sum))
	}
	return largest
}
