package n320

import "math"

// entry is a number off the diagonal of a row of a sparse matrix.
type entry struct {
	column int32
	value  float32
}

const (
	// maxEarlier bounds how many neighbours of a source come before it: on the row above, and on its own.
	maxEarlier = 5
	ridge      = 1e-6 // keeps a source that hardly counts near its first guess, but pulls on all others too
	tolerance  = 4e-5 // the mean square residual at which the solver stops
)

// lowerRow is a row of the matrix, left of the diagonal. A source has the one before it for a neighbour, and a few on
// the row above. Those are padded with zeros, since their number is too irregular for a loop.
type lowerRow struct {
	before float32
	above  [maxEarlier - 1]entry
}

// solver finds the sources whose interpolation is nearest to a plane, by conjugate gradients on the normal equations,
// which are preconditioned by symmetric Gauss-Seidel in Eisenstat's form. The matrix is scaled to a diagonal of 1.
type solver struct {
	*mesh
	lower    []lowerRow // the rows below the diagonal
	scales   []float32
	coverage []float32 // the sum of each source's weights

	sources, solution, residual, direction, back, forth []float32
}

func weightOf(l *link, i int) float32 { return mul(float32(l.weights[i]), 1.0/one) }

func newSolver(m *mesh) *solver {
	n := len(m.unused)
	s := &solver{mesh: m, lower: make([]lowerRow, n)}
	vectors := []*[]float32{&s.scales, &s.coverage, &s.sources, &s.solution, &s.residual, &s.direction}
	for _, vector := range append(vectors, &s.back, &s.forth) {
		*vector = make([]float32, n)
	}
	rows := make([][maxEarlier]entry, n)
	for k := range m.links {
		l := &m.links[k]
		for i, source := range l.sources {
			weight := weightOf(l, i)
			s.coverage[source] += weight
			s.scales[source] += mul(weight, weight)
			for j, other := range l.sources {
				product := mul(weight, weightOf(l, j))
				if other < source && product != 0 {
					row := &rows[source]
					at := 0
					for at < maxEarlier-1 && row[at].value != 0 && row[at].column != other {
						at++
					}
					row[at] = entry{other, row[at].value + product}
				}
			}
		}
	}
	for i := range rows {
		s.scales[i] = 1 / sqrt(s.scales[i]+ridge)
		s.setRow(i, &rows[i])
	}
	return s
}

func (s *solver) setRow(i int, entries *[maxEarlier]entry) {
	row := &s.lower[i]
	count := 0
	for _, e := range entries {
		value := mul(e.value, mul(s.scales[i], s.scales[e.column]))
		switch {
		case e.value == 0:
		case int(e.column) == i-1:
			row.before = value
		case count < len(row.above):
			row.above[count] = entry{e.column, value}
			count++
		}
	}
}

// times returns the product of the entries for the row above with x.
func (r *lowerRow) times(x []float32) (sum float32) {
	a := &r.above
	sum = mul(a[0].value, x[a[0].column]) + mul(a[1].value, x[a[1].column])
	return sum + mul(a[2].value, x[a[2].column]) + mul(a[3].value, x[a[3].column])
}

// forward solves (1 + lower) x = b, in place.
func (s *solver) forward(x []float32) {
	var last float32
	for i := range s.lower {
		row := &s.lower[i]
		last = x[i] - row.times(x) - mul(row.before, last)
		x[i] = last
	}
}

// backward solves the transposed system.
func (s *solver) backward(x []float32) {
	var owed float32 // what the source after this one takes from it
	for i := len(x) - 1; i >= 0; i-- {
		row := &s.lower[i]
		known := x[i] - owed
		x[i] = known
		owed = mul(row.before, known)
		for _, e := range &row.above {
			// Padding would make each source wait for the last at column 0.
			if e.value != 0 {
				x[e.column] -= mul(e.value, known)
			}
		}
	}
}

// solve returns the sources of a plane, after at most that many steps. They last until the next call.
func (s *solver) solve(plane []int32, steps int) []float32 {
	sources := s.sources
	clear(sources)
	for k := range s.links {
		l := &s.links[k]
		for i, source := range l.sources {
			sources[source] += mul(weightOf(l, i), float32(plane[l.point]))
		}
	}
	for i, weight := range s.coverage {
		if weight > 0 {
			sources[i] /= weight
		}
	}
	clear(s.residual)
	for k := range s.links {
		l := &s.links[k]
		miss := misfit(l, plane, sources)
		for i, source := range l.sources {
			s.residual[source] += mul(mul(weightOf(l, i), miss), s.scales[source])
		}
	}
	s.descend(steps)
	for i, change := range s.solution {
		sources[i] += mul(change, s.scales[i])
	}
	return sources
}

// misfit returns how far a point is above the interpolation of the sources.
func misfit(l *link, plane []int32, sources []float32) float32 {
	value := float32(plane[l.point])
	return mul(weightOf(l, 0), value-sources[l.sources[0]]) + mul(weightOf(l, 1), value-sources[l.sources[1]]) +
		mul(weightOf(l, 2), value-sources[l.sources[2]])
}

// descend solves for s.solution, with s.residual as the right-hand side.
func (s *solver) descend(steps int) {
	x, r := s.solution, s.residual
	p, back, forth := s.direction[:len(r)], s.back[:len(r)], s.forth[:len(r)]
	clear(x)
	clear(p)
	s.forward(r)
	var size, momentum float64
	for _, value := range r {
		size += float64(mul(value, value))
	}
	for ; steps > 0 && size > mul(tolerance, float64(len(r))); steps-- {
		carried := float32(momentum)
		for i := range r {
			p[i] = r[i] + mul(carried, p[i])
			back[i] = p[i]
		}
		s.backward(back)
		for i := range r {
			forth[i] = p[i] - back[i]
		}
		s.forward(forth)
		var curvature, next float64
		for i := range r {
			forth[i] += back[i]
			curvature += float64(mul(p[i], forth[i]))
		}
		if !(curvature > 0) {
			return
		}
		length := float32(size / curvature)
		for i := range r {
			x[i] += mul(length, back[i])
			r[i] -= mul(length, forth[i])
			next += float64(mul(r[i], r[i]))
		}
		size, momentum = next, next/size
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
