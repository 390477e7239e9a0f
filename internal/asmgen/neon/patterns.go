package neon

import "slices"

// origin is where a byte of a shuffle's result comes from.
type origin struct {
	from  value
	index int
}

// pattern has the origin of each byte of a NEON register.
type pattern [len(block{})]origin

// permutation is a NEON instruction that rearranges two registers in a fixed way.
type permutation struct {
	encoding uint32
	// source returns where a byte of the result comes from: 0 to 15 in the first register, 16 to 31 in the second.
	source func(i int) int
}

var permutations = func() []permutation {
	var all []permutation
	for e := byte8; e <= double64; e++ {
		size, count := e.bytes(), len(block{})/e.bytes()
		byElement := func(encoding uint32, source func(k int) int) {
			all = append(all, permutation{encoding, func(i int) int { return source(i/size)*size + i%size }})
		}
		for k := range count {
			byElement(dup(e, k), func(int) int { return k })
		}
		byElement(zip1.on(e), func(k int) int { return k/2 + k%2*count })
		byElement(zip2.on(e), func(k int) int { return count/2 + k/2 + k%2*count })
		byElement(uzp1.on(e), func(k int) int { return 2 * k })
		byElement(uzp2.on(e), func(k int) int { return 2*k + 1 })
		byElement(trn1.on(e), func(k int) int { return k&^1 + k%2*count })
		byElement(trn2.on(e), func(k int) int { return k | 1 + k%2*count })
	}
	for first := 1; first < len(block{}); first++ {
		all = append(all, permutation{ext(first), func(i int) int { return first + i }})
	}
	return all
}()

// arrange returns a register with that pattern, in as few instructions as it can find.
func (b *builder) arrange(want pattern) value {
	var sources []value
	var contents block
	allConstant, inPlace := true, true
	for i, o := range want {
		known, isConstant := b.constants[o.from]
		contents[i] = known[o.index]
		allConstant = allConstant && isConstant
		inPlace = inPlace && (o.index == i || o.from == b.zero())
		if !slices.Contains(sources, o.from) {
			sources = append(sources, o.from)
		}
	}
	switch {
	case allConstant:
		return b.constant(contents)
	case inPlace && len(sources) == 1:
		return sources[0]
	}
	result, found := b.permute(want, sources)
	switch {
	case found:
		return result
	case inPlace && len(sources) == 2:
		var mask block
		for i, o := range want {
			if o.from == sources[0] {
				mask[i] = 0xff
			}
		}
		return b.choose(b.constant(mask), sources[0], sources[1])
	}
	return b.lookUpEach(want, sources)
}

// permute makes a pattern with one of the permutations, if any has it.
func (b *builder) permute(want pattern, sources []value) (result value, found bool) {
	for _, p := range permutations {
		for _, first := range sources {
			for _, second := range sources {
				if !b.matches(want, p, halves{first, second}) {
					continue
				}
				const secondRegister = 31 << 16
				if p.encoding&secondRegister != 0 { // dup has its index there.
					return b.op(p.encoding, first), true
				}
				return b.op(p.encoding, first, second), true
			}
		}
	}
	return 0, false
}

func (b *builder) matches(want pattern, p permutation, sources halves) bool {
	for i, o := range want {
		source := p.source(i)
		got := origin{sources[source/len(want)], source % len(want)}
		if got != o && (got.from != o.from || o.from != b.zero()) {
			return false
		}
	}
	return true
}

// lookUpEach makes any pattern, with a table lookup for each source. An index out of range gives 0, or with tbx leaves
// the byte alone.
func (b *builder) lookUpEach(want pattern, sources []value) value {
	result := b.zero()
	for _, source := range sources {
		indices := repeated(byte8, 0xff)
		for i, o := range want {
			if o.from == source {
				indices[i] = byte(o.index)
			}
		}
		switch {
		case source == b.zero():
		case result == b.zero():
			result = b.op(tbl, source, b.constant(indices))
		default:
			result = b.opInto(tbx, result, source, b.constant(indices))
		}
	}
	return result
}
