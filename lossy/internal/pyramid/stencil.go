package pyramid

// This file has the format's section "Neighbours".

// stencil is a weighted sum of groups of points around a point. Each group is summed in order and multiplied by its
// weight, and the products are summed in order.
type stencil struct {
	offsets [22]int
	weights [7]float32
	groups  int32 // how many are used: the later ones lie in other planes
}

// The sizes of the groups in each kind of stencil. The assembly generator has the same.
var (
	evenGroups    = []int{2, 4, 2, 2, 4, 4, 4}
	earlierGroups = []int{1, 2, 1, 1, 4, 1, 4}
	contextGroups = []int{1, 2, 5, 1, 4}
)

// How many of those groups an activity has, and how many lie in the point's own plane.
const (
	activityGroups = 2
	evenInPlane    = 5
	earlierInPlane = 3
)

// weightUnit is the denominator of stored weights, which stay within largestWeight.
const (
	weightUnit    = 256
	largestWeight = 2 * weightUnit
)

// weights are those of one predictor's features, in units of 1/weightUnit.
type weights [7]int32

// cubic is where the weights of an interpolation start.
var cubic = weights{-weightUnit / 8}

// planeStencils holds a stencil for the first plane, for those between, and for the last.
type planeStencils struct {
	stencils [3]stencil
	last     int
}

func (p *planeStencils) of(plane int) *stencil {
	if plane == p.last {
		return &p.stencils[2]
	}
	return &p.stencils[min(plane, 1)]
}

// stencils returns the sums with those weights of the even points in g around an odd one.
func (s *split) stencils(g *grid, w [7]float32) planeStencils {
	p := planeStencils{last: g.Planes - 1}
	for i, plane := range [...]int{0, 1, p.last} {
		st := &p.stencils[i]
		*st = stencil{offsets: s.around(g, min(plane, p.last)), weights: w, groups: int32(len(evenGroups))}
		if w[evenInPlane] == 0 {
			st.groups = evenInPlane
		}
	}
	return p
}

// around returns the offsets in g from the even point before an odd one to those that it is interpolated from.
func (s *split) around(g *grid, plane int) [22]int {
	along, across := 1, g.stride
	if s.byRows {
		along, across = across, along
	}
	before, after := -g.planeSize*min(1, plane), g.planeSize*min(1, g.Planes-1-plane)
	near, far := [2]int{0, along}, [2]int{-along, 2 * along}
	return [22]int{
		near[0], near[1],
		near[0] - across, near[1] - across, near[0] + across, near[1] + across,
		far[0], far[1],
		-2 * along, 3 * along,
		far[0] - across, far[1] - across, far[0] + across, far[1] + across,
		near[0] + before, near[1] + before, near[0] + after, near[1] + after,
		far[0] + before, far[1] + before, far[0] + after, far[1] + after,
	}
}

// interpolation returns the weights of evenGroups for the mean of the two nearest points, times base, plus the
// features. Each feature is zero on a slope, so any weights interpolate one exactly.
func (w weights) interpolation(base float32) [7]float32 {
	bend, sixth, across, bendAcross, bendInTime := w[0], w[1], w[2], w[3], w[4]
	far := bend - 3*sixth - 2*bendAcross - 2*bendInTime
	numerators := [7]int32{
		-far - sixth - 2*across, across - bendAcross, far, sixth, bendAcross, -bendInTime, bendInTime,
	}
	var out [7]float32
	for i, n := range numerators {
		out[i] = float32(n) / (2 * weightUnit)
	}
	out[0] += float32(base / 2)
	return out
}

// earlier returns a stencil over points of a band that come at least nearest places before a point. The band's rows run
// on into each other, and zeros precede it. An offset that is too near is replaced by a whole number of planes.
func (s Shape) earlier(offsets [][3]int, groups, nearest int) (st stencil) {
	size := s.Rows * s.Cols
	st.groups = int32(groups)
	if s.Planes == 1 {
		st.groups = earlierInPlane
	}
	for i, o := range offsets {
		st.offsets[i] = max(o[0], -s.Planes)*size + o[1]*s.Cols + o[2]
		if st.offsets[i] > -nearest {
			st.offsets[i] = -size * ((nearest + size - 1) / size)
		}
	}
	return st
}

// planesBack is the farthest plane in missOffsets.
const planesBack = 6

// margin returns how far back the stencils that earlier gives reach.
func (s Shape) margin() int {
	if s.Planes == 1 && s.Cols >= width+2 {
		return 2*s.Cols + 1
	}
	return max(2, min(s.Planes, planesBack))*s.Rows*s.Cols + s.Cols + width
}

// Offsets as plane, row and column.
var (
	missOffsets = [][3]int{
		{0, -1, 0}, {0, -1, -1}, {0, -1, 1}, {0, -2, 0},
		{-1, 0, 0}, {-1, -1, 0}, {-1, 0, -1}, {-1, 0, 1}, {-1, 1, 0}, {-2, 0, 0},
		{-3, 0, 0}, {-4, 0, 0}, {-5, 0, 0}, {-6, 0, 0}, // these average out what changes, and leave the terrain
	}
	contextOffsets = [][3]int{
		{0, -1, 0}, {0, -1, -1}, {0, -1, 1}, {0, -1, -2}, {0, -1, 2}, {0, -2, -1}, {0, -2, 0}, {0, -2, 1},
		{-1, 0, 0}, {-1, -1, 0}, {-1, 0, -1}, {-1, 0, 1}, {-1, 1, 0},
	}
)

// missStencil predicts what interpolation misses at a point from what it missed at earlier ones.
func (s Shape) missStencil(w weights) stencil {
	st := s.earlier(missOffsets, len(earlierGroups), 1)
	for i, n := range w {
		st.weights[i] = float32(n) / weightUnit
	}
	return st
}

// contextStencil sums the sizes of earlier residuals, which are stored times gain.
func (s Shape) contextStencil(gain float32) stencil {
	st := s.earlier(contextOffsets, len(contextGroups), width)
	st.weights = [7]float32{3, 2, 1}
	if s.Planes > 1 {
		st.weights = [7]float32{1.75, 1.125, 0.5, 2.25, 0.875}
	}
	for i := range st.weights {
		st.weights[i] /= gain
	}
	return st
}

// activityStencil sums the sizes of the residuals at the even points around an odd one.
func (s *split) activityStencil(sizes *grid, gain float32) stencil {
	return stencil{offsets: s.around(sizes, 0), weights: [7]float32{2.5 / gain, 2 / gain}, groups: activityGroups}
}
