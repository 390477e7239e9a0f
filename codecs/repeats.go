package codecs

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"github.com/gridpress/gridpress/codecs/internal/mapping/dictionary"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// repeats finds and restores planes that are the same as an earlier one.
type repeats struct {
	set     dictionary.Set
	latest  []int  // for each hash, the last plane that had it
	sources []int  // for each plane, how far back its twin is, or 0
	coded   []byte // sources as the counts that the stream holds
	unique  []byte // the planes without a twin
}

// minRepeat is the least size in bytes of a plane that is worth a reference.
const minRepeat = 32

// find fills r.unique, and reports whether enough planes repeat.
func (r *repeats) find(data []byte, planes int) bool {
	size := len(data) / planes
	if planes == 1 || size < minRepeat {
		return false
	}
	r.set.Reset(planes)
	r.latest = element.Resize(r.latest, planes)
	r.sources = element.Resize(r.sources, planes)
	count := 0
	for p := range planes {
		plane := data[p*size:][:size]
		known := len(r.set.Words)
		number := int(r.set.Number(xxh3.Hash(plane)))
		r.sources[p] = 0
		if number < known && bytes.Equal(plane, data[r.latest[number]*size:][:size]) {
			r.sources[p] = p - r.latest[number]
			count++
		}
		r.latest[number] = p
	}
	const leastShare = 256 // saving less than one part in so many is not worth a copy of the block
	if count*size < len(data)/leastShare+minRepeat {
		return false
	}
	r.unique = r.unique[:0]
	r.coded = r.coded[:0]
	for p, back := range r.sources {
		r.coded = wire.AppendCount(r.coded, back)
		if back == 0 {
			r.unique = append(r.unique, data[p*size:][:size]...)
		}
	}
	return true
}

// uniqueLag returns what a field's Lag becomes among the unique planes. It is 0 unless the last two steps have those at
// the same levels, as when some levels are empty in every step.
func (r *repeats) uniqueLag(lag int) (unique int) {
	if lag == 0 || len(r.sources) < 2*lag {
		return 0
	}
	steps := r.sources[len(r.sources)-2*lag:]
	for level, back := range steps[lag:] {
		if (back == 0) != (steps[level] == 0) {
			return 0
		}
		if back == 0 {
			unique++
		}
	}
	if unique == 1 {
		return 0
	}
	return unique
}

func (r *repeats) append(dst []byte) []byte {
	dst = append(dst, byRepeats)
	dst = wire.AppendCount(dst, len(r.coded))
	return bytecoder.Zstd.Append(dst, r.coded, bytecoder.Normal)
}

// read reads the references, and returns how many planes have none.
func (r *repeats) read(in *wire.Reader, planes int) (unique int, err error) {
	r.coded = element.Resize(r.coded, in.Count(4*planes))
	if err := bytecoder.Zstd.Decode(r.coded, in); err != nil {
		return 0, err
	}
	numbers := wire.NewReader(r.coded)
	r.sources = r.sources[:0]
	for p := 0; p < planes && numbers.Err() == nil; p++ {
		r.sources = append(r.sources, numbers.Count(p))
		if r.sources[p] == 0 {
			unique++
		}
	}
	return unique, numbers.Err()
}

// restore spreads the unique planes, which stand at the end of data, over all of it.
func (r *repeats) restore(data []byte, unique int) {
	size := len(data) / len(r.sources)
	next := len(r.sources) - unique
	for p, back := range r.sources {
		from := p - back
		if back == 0 {
			from, next = next, next+1
		}
		copy(data[p*size:][:size], data[from*size:])
	}
}
