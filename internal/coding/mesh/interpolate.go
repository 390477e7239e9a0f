package mesh

import (
	"math"

	"github.com/gridpress/gridpress/internal/simd"
)

//go:generate go run -C ../../asmgen ./codecs internal/coding/mesh

const (
	// Step is what values are rounded to. A float32 holds every multiple of it below limit.
	Step  = 1.0 / (1 << 15)
	limit = 512
	turn  = 360

	// Adding one of these to a number and taking it off again rounds the number to an integer, or to Step.
	toInteger = 3 << 51
	toStep    = toInteger * Step
)

// Range says how angles go round. Its zero value is for those that do not.
type Range struct {
	period float64
	middle float64 // results lie within half a period of this
}

// RangeOf returns the range of a plane, given the nodes of its first mesh. Only longitudes lie over half a turn apart.
func RangeOf(nodes []float32) Range {
	low, high := math.Inf(1), math.Inf(-1)
	for _, node := range nodes {
		if IsAngle(node) {
			low, high = min(low, float64(node)), max(high, float64(node))
		}
	}
	switch {
	case high-low <= turn/2:
		return Range{}
	case low < 0:
		return Range{turn, 0}
	}
	return Range{turn, turn / 2}
}

// IsAngle is false for NaN and for fill values.
func IsAngle(node float32) bool { return math.Abs(float64(node)) < limit }

// near returns the angle that equals x and is nearest to another. Here and below, converting a product keeps arm64 from
// fusing it with a sum.
func (r Range) near(x, other float64) float64 {
	return x - float64((float64((x-other)*(1.0/turn))+toInteger-toInteger)*r.period)
}

// nearSecond brings the angles of a stencil near to its second.
func (r Range) nearSecond(angles [stencil]float64) [stencil]float64 {
	for i, angle := range angles {
		angles[i] = r.near(angle, angles[1])
	}
	return angles
}

// stencilOf returns the first nodes, ready to be summed. One that is no angle counts as 0.
func (r Range) stencilOf(nodes []float32) (angles [stencil]float64) {
	for i := range angles {
		if IsAngle(nodes[i]) {
			angles[i] = float64(nodes[i])
		}
	}
	return r.nearSecond(angles)
}

func dot(a, b *[stencil]float64) float64 {
	return float64(a[0]*b[0]) + float64(a[1]*b[1]) + float64(a[2]*b[2]) + float64(a[3]*b[3])
}

func round(x float64) float32 { return float32(x + toStep - toStep) }

// value returns a point's value from those of the four rows of nodes in its column.
func (r Range) value(angles [stencil]float64, weights *[stencil]float64) float32 {
	angles = r.nearSecond(angles)
	return round(r.near(dot(&angles, weights), r.middle))
}

// Interpolate fills the mesh's rectangle of a plane. Each node gets its own value, whatever that is.
func (m Mesh) Interpolate(plane, nodes []float32, r Range) {
	left := m.Cols[0]
	width := m.Cols[m.Cols.cells()] - left + 1
	across := make([][stencil]float64, 0, width)
	for cell := range m.Cols.cells() {
		for col := m.Cols[cell]; col < m.Cols.end(cell); col++ {
			across = append(across, m.Cols.weights(cell, col))
		}
	}
	// Lines are the latest rows of nodes, interpolated across and not yet rounded.
	var lines [stencil][]float64
	for i := range lines {
		lines[i] = make([]float64, width)
	}
	taken := 0
	for cell := range m.Rows.cells() {
		for ; taken < m.Rows.firstNode(cell)+stencil; taken++ {
			lines = [stencil][]float64{lines[1], lines[2], lines[3], lines[0]}
			m.fillLine(lines[stencil-1], nodes[taken*len(m.Cols):], across, r)
		}
		for row := m.Rows[cell]; row < m.Rows.end(cell); row++ {
			weights := m.Rows.weights(cell, row)
			r.blend(plane[row*m.stride+left:][:width], &lines, &weights)
		}
	}
	for i, node := range nodes {
		plane[m.Rows[i/len(m.Cols)]*m.stride+m.Cols[i%len(m.Cols)]] = node
	}
}

func (m Mesh) fillLine(line []float64, nodes []float32, weights [][stencil]float64, r Range) {
	for cell := range m.Cols.cells() {
		angles := r.stencilOf(nodes[m.Cols.firstNode(cell):])
		for i := m.Cols[cell] - m.Cols[0]; i < m.Cols.end(cell)-m.Cols[0]; i++ {
			line[i] = dot(&angles, &weights[i])
		}
	}
}

// blend fills dst with the values between four lines.
func (r Range) blend(dst []float32, lines *[stencil][]float64, weights *[stencil]float64) {
	done := simd.Whole(len(dst))
	if done > 0 {
		terms := [5]float64{r.period, r.middle, 1.0 / turn, toInteger, toStep}
		blendVector(dst[:done], lines[0], lines[1], lines[2], lines[3], weights, &terms)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = r.value([stencil]float64{lines[0][i], lines[1][i], lines[2][i], lines[3][i]}, weights)
	}
}
