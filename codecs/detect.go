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

// DetectLattice returns the one lattice that a's values lie on, special values and a few outliers aside. The array may
// have any length; past MaxValues it is judged by pieces spread over it.
func DetectLattice(a Array) (Lattice, bool) {
	size := a.Type.Size()
	n := len(a.Data) / size
	if n < 2 || a.Type == element.Bytes {
		return Lattice{}, false
	}
	if n > MaxValues {
		const pieces, piece = 1024, MaxValues / 1024
		data := make([]byte, 0, MaxValues*size)
		for i := range pieces {
			start := ints.Spread(i, pieces, piece, n)
			data = append(data, a.Data[start*size:][:piece*size]...)
		}
		a.Data = data
	}
	var found *Lattice
	withCoder(a.Type, func(c blockCoder) { found = c.detectLattice(a) })
	if found == nil {
		return Lattice{}, false
	}
	return *found, true
}

func (e *encoder[F, W]) detectLattice(a Array) *Lattice {
	e.t = a.Type
	e.words = element.View[W](a.Data)
	e.masked = 0
	defer func() { e.words = nil }()
	e.shape = stack([]int{len(e.words)})
	e.survey.take(e.words, e.t)
	if e.t == element.Float64 && e.narrowWords() {
		if found, ok := DetectLattice(Array{Type: element.Float32, Data: element.AsBytes(e.narrow)}); ok {
			return &found
		}
		return nil
	}
	method, _ := e.mapWords()
	r := wire.NewReader(e.mapping)
	found, _ := readLattice(&r, e.t, len(e.words), method)
	// Values that are all the same have no step, and all floats lie on the lattice of their ULP.
	if found == nil || e.top == 0 || e.t.IsFloat() && e.lattice.IsULP() {
		return nil
	}
	return found
}
