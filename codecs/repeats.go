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
	coded   []byte // the same as numbers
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
	r.latest, r.sources = element.Resize(r.latest, planes), element.Resize(r.sources, planes)
	count := 0
	for p := range planes {
		plane, known := data[p*size:][:size], len(r.set.Words)
		number := int(r.set.Number(xxh3.Hash(plane)))
		if r.sources[p] = 0; number < known && bytes.Equal(plane, data[r.latest[number]*size:][:size]) {
			r.sources[p] = p - r.latest[number]
			count++
		}
		r.latest[number] = p
	}
	if count*size < len(data)/256+minRepeat {
		return false
	}
	r.unique, r.coded = r.unique[:0], r.coded[:0]
	for p, back := range r.sources {
		if r.coded = wire.AppendCount(r.coded, back); back == 0 {
			r.unique = append(r.unique, data[p*size:][:size]...)
		}
	}
	return true
}

func (r *repeats) append(dst []byte) []byte {
	return bytecoder.Zstd.Append(wire.AppendCount(append(dst, byRepeats), len(r.coded)), r.coded, bytecoder.Normal)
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
		if r.sources = append(r.sources, numbers.Count(p)); r.sources[p] == 0 {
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
