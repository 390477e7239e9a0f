package codecs

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/coding/mesh"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/pool"
	"github.com/gridpress/gridpress/internal/wire"
)

// maxMeshes is enough to refine the widest spacing down to 1.
const maxMeshes = 7

// idlePlanes hold what the decoder would make of the meshes so far.
var idlePlanes pool.Of[[]float32]

// appendInterpolated appends a plane that package mesh made, as the nodes of its meshes (docs/format.md, "Interpolated
// planes"). It appends nothing for any other block.
func appendInterpolated(dst []byte, a Array, o Options) []byte {
	shape := stack(a.Shape)
	if a.Type != element.Float32 || shape.Planes > 1 || o.Model != "" {
		return dst
	}
	plane := element.View[float32](a.Data)
	spacing := mesh.Detect(plane, shape.Rows, shape.Cols)
	if spacing == 0 {
		return dst
	}
	m := mesh.New(shape.Rows, shape.Cols, spacing)
	angles := mesh.RangeOf(m.Nodes(plane))
	buffer := idlePlanes.Get()
	defer idlePlanes.Put(buffer)
	*buffer = element.Resize(*buffer, len(plane))
	made := *buffer
	payload := []byte{byInterpolation, byte(spacing)}
	for level := range maxMeshes {
		nodes, residuals := m.Nodes(plane), coarserValues(m, made, level)
		for i, before := range residuals {
			residuals[i] = nodes[i] - angleOrZero(before)
			if math.Float32bits(residuals[i]+angleOrZero(before)) != math.Float32bits(nodes[i]) {
				return dst
			}
		}
		payload = wire.AppendSection(payload, appendBlock(nil, nodeArray(m, residuals), o))
		m.Interpolate(made, nodes, angles)
		rows, cols, differ := m.Differences(made, plane)
		if !differ {
			return append(dst, payload...)
		}
		for _, node := range [...]int{rows.First, rows.Last, cols.First, cols.Last} {
			payload = wire.AppendCount(payload, node)
		}
		m, _ = m.Refine(rows, cols)
	}
	return dst
}

func decodeInterpolated(a Array, src []byte) error {
	r := wire.NewReader(src)
	shape := stack(a.Shape)
	spacing := int(r.Byte())
	isPlane := a.Type == element.Float32 && shape.Planes == 1
	if !isPlane || !slices.Contains(mesh.Spacings[:], spacing) || !mesh.Fits(shape.Rows, shape.Cols, spacing) {
		return wire.Damaged("this block of %v can have no mesh with a spacing of %d", a.Type, spacing)
	}
	plane := element.View[float32](a.Data)
	m := mesh.New(shape.Rows, shape.Cols, spacing)
	var angles mesh.Range
	for level := range maxMeshes {
		nodes := make([]float32, len(m.Rows)*len(m.Cols))
		if err := decodeBlock(nodeArray(m, nodes), r.Section()); err != nil {
			return err
		}
		if level == 0 {
			angles = mesh.RangeOf(nodes)
		}
		before := coarserValues(m, plane, level)
		for i := range nodes {
			nodes[i] += angleOrZero(before[i])
		}
		m.Interpolate(plane, nodes, angles)
		if r.Len() == 0 {
			return r.Err()
		}
		rows := mesh.Span{First: r.Count(MaxValues), Last: r.Count(MaxValues)}
		cols := mesh.Span{First: r.Count(MaxValues), Last: r.Count(MaxValues)}
		finer, exists := m.Refine(rows, cols)
		if !exists {
			break
		}
		m = finer
	}
	return wire.Damaged("an interpolated plane has too many meshes, or one that lies outside it")
}

// coarserValues returns what the meshes before have made at a mesh's nodes, which for the first is zeros.
func coarserValues(m mesh.Mesh, plane []float32, level int) []float32 {
	if level == 0 {
		return make([]float32, len(m.Rows)*len(m.Cols))
	}
	return m.Nodes(plane)
}

// angleOrZero keeps a sum from having two terms that are not finite, on whose bits processors would disagree.
func angleOrZero(value float32) float32 {
	if mesh.IsAngle(value) {
		return value
	}
	return 0
}

func nodeArray(m mesh.Mesh, nodes []float32) Array {
	return Array{element.Float32, []int{len(m.Rows), len(m.Cols)}, element.AsBytes(nodes)}
}
