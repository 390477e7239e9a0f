package report

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/source"
)

// mostValues bounds what is read of a plane, and so the memory. A larger plane is cut to its middle.
const mostValues = 1 << 22

// plane is values in physical units, with NaN where they are missing or not finite.
type plane struct {
	rows, cols int
	values     []float64
}

// view is the part of a variable that is drawn: its last two axes that are longer than 1, at the middle of the others.
type view struct {
	box        ncfile.Box
	rows, cols int
	flip       bool // the rows' coordinate ascends, so the last row goes on top
	name       string
}

func chooseView(v *ncfile.Variable, all map[string]*ncfile.Variable) view {
	w := view{rows: 1}
	w.box = ncfile.Box{Start: make([]int, len(v.Shape)), Count: slices.Repeat([]int{1}, len(v.Shape))}
	var fixed []string
	for axis := len(v.Shape) - 1; axis >= 0; axis-- {
		length, name := v.Shape[axis], v.Dimensions[axis]
		if name == "" {
			name = fmt.Sprint("axis ", axis)
		}
		switch {
		case length == 1:
			continue
		case w.cols == 0:
			w.cols = min(length, mostValues)
			w.box.Count[axis] = w.cols
		case w.rows == 1 && 2*w.cols <= mostValues:
			w.rows = min(length, mostValues/w.cols)
			w.box.Count[axis] = w.rows
			// WRF has no coordinate variables, and tells the direction by the dimension's name.
			w.flip = ascends(all[path.Join(path.Dir(v.Path), name)[1:]]) || strings.HasPrefix(name, "south_north")
		}
		start := (length - w.box.Count[axis]) / 2
		w.box.Start[axis] = start
		if w.box.Count[axis] == 1 {
			fixed = append(fixed, fmt.Sprintf("index %d of %s", start, name))
		} else if w.box.Count[axis] < length {
			fixed = append(fixed, fmt.Sprintf("indexes %d to %d of %s", start, start+w.box.Count[axis]-1, name))
		}
	}
	slices.Reverse(fixed)
	w.name = strings.Join(fixed, ", ")
	return w
}

func ascends(coordinate *ncfile.Variable) bool {
	if coordinate == nil || len(coordinate.Shape) != 1 || coordinate.Len() < 2 || !coordinate.Type.IsNumeric() {
		return false
	}
	first, err := view{box: ncfile.WholeBox([]int{2}), rows: 1, cols: 2}.read(coordinate)
	return err == nil && first.values[0] < first.values[1]
}

func (w view) read(v *ncfile.Variable) (plane, error) {
	data := make([]byte, w.box.Len()*v.Type.Size)
	if err := v.Values.Read(w.box, data); err != nil {
		return plane{}, err
	}
	p := plane{w.rows, w.cols, v.Type.Floats(nil, data)}
	if len(p.values) == 0 {
		return p, fmt.Errorf("values of type %s cannot be drawn", v.Type.Name)
	}
	unpack(p.values, v)
	if w.flip {
		slices.Reverse(p.values)
		for row := range slices.Chunk(p.values, p.cols) {
			slices.Reverse(row)
		}
	}
	return p, nil
}

// unpack turns stored values into physical ones, or NaN, as the CF conventions say.
func unpack(values []float64, v *ncfile.Variable) {
	source.Describe(v).Unpack(values)
	for i, value := range values {
		// Past this size the differences and squares that are drawn would overflow.
		if math.Abs(value) >= 1e100 {
			values[i] = math.NaN()
		}
	}
}

func (p plane) minus(other plane) plane {
	difference := plane{p.rows, p.cols, slices.Clone(p.values)}
	for i, value := range other.values {
		difference.values[i] -= value
	}
	return difference
}

func (p plane) present() []float64 { return slices.DeleteFunc(slices.Clone(p.values), math.IsNaN) }

// bounds returns the least and greatest value, or zeros where there is none.
func (p plane) bounds() (low, high float64) {
	if values := p.present(); len(values) > 0 {
		return slices.Min(values), slices.Max(values)
	}
	return 0, 0
}
