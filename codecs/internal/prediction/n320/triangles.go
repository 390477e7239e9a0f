package n320

import (
	"math"
	"sync"

	"github.com/gridpress/gridpress/internal/exact"
)

const (
	weightBits = 22
	one        = 1 << weightBits
)

// node is a point of the source grid.
type node struct{ row, index int16 }

// corners says how a target point is interpolated. The weights add up to one.
type corners struct {
	nodes   [3]node
	weights [3]int32
}

// interpolations holds each target row's corners, made when first needed. The poles have none.
var interpolations [targetRows]struct {
	once sync.Once
	row  *[targetCols]corners
}

func cornersOn(row int) *[targetCols]corners {
	entry := &interpolations[row]
	entry.once.Do(func() { entry.row = interpolate(row) })
	return entry.row
}

type vector [3]float64

func pointAt(latitude, longitude exact.Turn) vector {
	return vector{mul(latitude.Sin, longitude.Cos), mul(latitude.Sin, longitude.Sin), latitude.Cos}
}

func cross(a, b *vector) vector {
	return vector{
		mul(a[1], b[2]) - mul(a[2], b[1]),
		mul(a[2], b[0]) - mul(a[0], b[2]),
		mul(a[0], b[1]) - mul(a[1], b[0]),
	}
}

func dot(a, b *vector) float64 { return mul(a[0], b[0]) + mul(a[1], b[1]) + mul(a[2], b[2]) }

// triangulate calls visit with each triangle between source rows j and j+1, eastward from longitude 0. Its corners run
// anticlockwise, and an index may equal its row's length.
func triangulate(j int, visit func(triangle [3]node)) {
	north, south := pointsOn[j], pointsOn[j+1]
	// ECMWF takes the shorter diagonal, in degrees as float64: where two are equally long, their rounding decides.
	degrees := func(index, points int) float64 { return mul(float64(index), 360/float64(points)) }
	for a, b := 0, 0; a < north || b < south; {
		viaSouth := math.Abs(degrees(a, north) - degrees(b+1, south))
		viaNorth := math.Abs(degrees(b, south) - degrees(a+1, north))
		triangle := [3]node{{int16(j), int16(a)}, {int16(j + 1), int16(b)}}
		southIsShorter := viaSouth < viaNorth || viaSouth == viaNorth && (j+a)%2 == 1
		if a == north || b < south && southIsShorter {
			b++
			triangle[2] = node{int16(j + 1), int16(b)}
		} else {
			a++
			triangle[2] = node{int16(j), int16(a)}
		}
		visit(triangle)
	}
}

// interpolate finds the flat triangle that the ray to each point of a target row meets, and where.
func interpolate(row int) *[targetCols]corners {
	g := globe()
	longitudes := g.circles[targetCols]
	var found [targetCols]corners
	var inside [targetCols]float64 // the least weight so far, plus one
	home, fraction := between(row)
	first, last := home, home
	// An edge along a row is a chord, so it cuts a little into the strip on the side of its pole.
	const margin = 24
	if fraction < margin {
		first = max(home-1, 0)
	} else if fraction >= rowUnit-margin {
		last = min(home+1, sourceRows-2)
	}
	for j := first; j <= last; j++ {
		circles := [2][]exact.Turn{g.circles[pointsOn[j]], g.circles[pointsOn[j+1]]}
		triangulate(j, func(triangle [3]node) {
			var points [3]vector
			west, east := int32(targetCols), int32(0)
			for c, n := range triangle {
				circle := circles[int(n.row)-j]
				column := int32(n.index) * targetCols / int32(len(circle))
				west, east = min(west, column), max(east, column)
				if int(n.index) == len(circle) {
					triangle[c].index = 0
				}
				points[c] = pointAt(g.rows[n.row], circle[triangle[c].index])
			}
			sides := [3]vector{
				cross(&points[1], &points[2]), cross(&points[2], &points[0]), cross(&points[0], &points[1]),
			}
			for column := west; column <= east; column++ {
				x := column % targetCols
				ray := pointAt(longitudes[row], longitudes[x])
				u, v, w := dot(&sides[0], &ray), dot(&sides[1], &ray), dot(&sides[2], &ray)
				scale := 1 / (u + v + w)
				u, v, w = mul(u, scale), mul(v, scale), mul(w, scale)
				least := 1 + min(u, v, w)
				if least > inside[x] {
					first, second := int32(mul(u, one)+0.5), int32(mul(v, one)+0.5)
					inside[x], found[x] = least, corners{triangle, [3]int32{first, second, one - first - second}}
				}
			}
		})
	}
	return &found
}

// Interpolate returns the value at a target point off the poles, given those of the sources. It serves to make samples.
func Interpolate(row, column int, source func(latitudeRow, longitudeColumn int) int32) int32 {
	c, sum := &cornersOn(row)[column%targetCols], int64(one/2)
	for i, n := range c.nodes {
		sum += int64(c.weights[i]) * int64(source(int(n.row), int(n.index)*targetCols/pointsOn[n.row]))
	}
	return int32(sum >> weightBits)
}
