package rans

import "github.com/gridpress/gridpress/internal/ints"

// histogram counts symbols. An increment waits for the last one of the same count, and neighbours often have the same
// symbol, so large blocks are counted in several copies.
type histogram struct {
	sums       [symbolCount]uint32
	copies     *[3][symbolCount + 16]uint32 // the spare counts keep them from sharing cache sets
	usesCopies bool
}

// add takes four stretches of symbols at once, each into a copy of its own if useCopies is set.
func (h *histogram) add(symbols []uint16, useCopies bool) {
	n := len(symbols) / 4
	a := symbols[:n]
	b := symbols[n:][:n]
	c := symbols[2*n:][:n]
	d := symbols[3*n:][:n]
	first := &h.sums
	second := &h.sums
	third := &h.sums
	fourth := &h.sums
	h.usesCopies = useCopies
	if useCopies {
		if h.copies == nil {
			h.copies = new([3][symbolCount + 16]uint32)
		}
		second = (*[symbolCount]uint32)(h.copies[0][:])
		third = (*[symbolCount]uint32)(h.copies[1][:])
		fourth = (*[symbolCount]uint32)(h.copies[2][:])
	}
	_, _, _, _ = first[0], second[0], third[0], fourth[0]
	for i := range a {
		first[a[i]%symbolCount]++
		second[b[i]%symbolCount]++
		third[c[i]%symbolCount]++
		fourth[d[i]%symbolCount]++
	}
}

// fold moves the copies' counts to the sums.
func (h *histogram) fold() {
	for k := 0; h.usesCopies && k < len(h.copies); k++ {
		ints.Add(h.sums[:], h.copies[k][:])
		clear(h.copies[k][:])
	}
}
