package codecs

import (
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// Lattice says that values are Offset + k * Step for integers k >= 0, before rounding to their type.
type Lattice struct {
	Offset float64 `json:"offset"`
	Step   float64 `json:"step"`
}

// DetectLattice returns the one lattice that a's values lie on, special values and a few strays aside. a may have any
// length; past MaxValues it is judged by pieces spread over it.
func DetectLattice(a Array) (Lattice, bool) {
	size := a.Type.Size()
	if n := len(a.Data) / size; n > MaxValues {
		const pieces, piece = 1024, MaxValues / 1024
		data := make([]byte, 0, MaxValues*size)
		for i := range pieces {
			data = append(data, a.Data[ints.Spread(i, pieces, piece, n)*size:][:piece*size]...)
		}
		a.Data = data
	}
	if len(a.Data) < 2*size || a.Type == element.Bytes {
		return Lattice{}, false
	}
	var found *Lattice
	if withWorker(a.Type, func(w worker) { found = w.detectLattice(a) }); found != nil {
		return *found, true
	}
	return Lattice{}, false
}

func (e *encoder[F, W]) detectLattice(a Array) *Lattice {
	e.t, e.words, e.masked = a.Type, element.View[W](a.Data), 0
	defer func() { e.words = nil }()
	e.shape = stack([]int{len(e.words)})
	if e.survey.take(e.words, e.t); e.t == element.Float64 && e.narrowWords() {
		if found, ok := DetectLattice(Array{Type: element.Float32, Data: element.AsBytes(e.narrow)}); ok {
			return &found
		}
		return nil
	}
	method, _ := e.mapWords()
	r := wire.NewReader(e.mapping)
	found, _ := readLattice(&r, e.t, len(e.words), method)
	// Values that are all the same have no step, and all floats lie on the lattice of their last place.
	if found == nil || e.top == 0 || e.t.IsFloat() && e.lattice.IsLastPlace() {
		return nil
	}
	return found
}
