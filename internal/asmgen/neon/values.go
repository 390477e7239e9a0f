package neon

import (
	"fmt"
	"slices"
)

// builder emits a program in which each result is a new value, and is computed only if no earlier value is equal.
type builder struct {
	program
	// start is the function's code up to its first label or jump, and then the computations that were moved there.
	// The program's code is the rest, until finish joins them.
	start   []instruction
	inStart bool
	// invariant holds the values that start sets, which are available everywhere.
	invariant map[value]bool
	// computed maps a computation to its result. A label removes all that are not invariant.
	computed map[string]value
	// masks holds the values whose elements, of that size, are all ones or all zeros.
	masks map[value]element
}

func newBuilder(constants *pool, frame int) builder {
	return builder{
		program:   program{constants: map[value]block{}, pinned: map[value]int{}, frame: frame, pool: constants},
		inStart:   true,
		invariant: map[value]bool{},
		computed:  map[string]value{},
		masks:     map[value]element{},
	}
}

func (b *builder) finish() *program {
	b.code = append(b.start, b.code...)
	return &b.program
}

// emit appends an instruction where the translation has come to.
func (b *builder) emit(i instruction) {
	if i.kind == label || i.kind == branch || i.kind == jump {
		b.inStart = false
	}
	if i.kind == label {
		for key, result := range b.computed {
			if !b.invariant[result] {
				delete(b.computed, key)
			}
		}
	}
	if b.inStart {
		b.emitInStart(i)
	} else {
		b.code = append(b.code, i)
	}
}

func (b *builder) emitInStart(i instruction) {
	b.start = append(b.start, i)
	for _, result := range i.results {
		b.invariant[result] = true
	}
}

func (b *builder) copy(to, from value) {
	b.emit(instruction{kind: move, results: []value{to}, uses: []value{from}})
}

// compute returns the result of an instruction that depends on nothing but its uses. If it has a value to overwrite,
// the result starts as a copy of that.
func (b *builder) compute(c class, i instruction, overwrites ...value) value {
	key := fmt.Sprint(i.kind, i.text, i.encoding, i.uses, overwrites)
	result, found := b.computed[key]
	if found {
		return result
	}
	emit := b.emitInStart
	varies := func(v value) bool { return !b.invariant[v] }
	if slices.ContainsFunc(i.uses, varies) || slices.ContainsFunc(overwrites, varies) {
		emit = b.emit
	}
	result = b.newValue(c)
	i.results = []value{result}
	for _, initial := range overwrites {
		emit(instruction{kind: move, results: []value{result}, uses: []value{initial}})
		i.uses = append(slices.Clone(i.uses), result)
		i.implied++
	}
	emit(i)
	b.computed[key] = result
	return result
}

// op returns the result of a NEON instruction, whose sources are in Arm's order.
func (b *builder) op(encoding uint32, sources ...value) value {
	return b.compute(vector, instruction{encoding: encoding, uses: sources})
}

// opInto is op for an instruction that keeps part of what its destination held.
func (b *builder) opInto(encoding uint32, initial value, sources ...value) value {
	return b.compute(vector, instruction{encoding: encoding, uses: sources}, initial)
}

// scalar returns the general register that a line of Go assembly sets.
func (b *builder) scalar(text string, uses ...value) value {
	return b.compute(general, instruction{text: text, uses: uses})
}

// constant returns a vector with those contents.
func (b *builder) constant(contents block) value {
	key := fmt.Sprint(contents)
	result, found := b.computed[key]
	if !found {
		result = b.newValue(vector)
		b.constants[result] = contents
		b.computed[key] = result
		// The text is filled in once it is known that the constant is used.
		b.emitInStart(instruction{results: []value{result}})
	}
	return result
}

func (b *builder) zero() value { return b.constant(block{}) }

func (b *builder) splat(e element, number uint64) value { return b.constant(repeated(e, number)) }

// choose takes the bits of yes where mask has them set, and those of no elsewhere.
func (b *builder) choose(mask, yes, no value) value {
	return b.compute(vector, instruction{kind: selection, uses: []value{mask, yes, no}})
}

// asMask notes that each element of a value is all ones or all zeros.
func (b *builder) asMask(e element, v value) value {
	b.masks[v] = e
	return v
}

// isMask reports whether each element of that size is known to be all ones or all zeros.
func (b *builder) isMask(e element, v value) bool {
	size, known := b.masks[v]
	return known && size >= e
}

// signs spreads the sign of each element over all its bits.
func (b *builder) signs(e element, v value) value {
	if b.isMask(e, v) {
		return v
	}
	return b.asMask(e, b.op(cmltZero.on(e), v))
}
