package codecs

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// runs is the method for classes and flags, which stay the same over long stretches (docs/format.md, "Payloads").
// Their runs' lengths and values repeat far more plainly apart than together, and a general coder has far less to read.
type runs[W element.Word] struct {
	lengths    []byte // each less 1, as counts
	values     []W
	lengthBits int      // the sum of the logarithms of the lengths
	changes    []uint64 // a bit for each word but the first, set where a run starts
}

// minMeanRun is the least mean length of runs at which they are tried.
const minMeanRun = 4

// find collects the runs of words, and reports whether they are few enough.
func (r *runs[W]) find(words []W) bool {
	r.changes = element.Resize(r.changes, (len(words)+62)/64)
	ints.Differ(r.changes, words[1:], words)
	count := 1
	for _, set := range r.changes {
		count += bits.OnesCount64(set)
	}
	if count*minMeanRun > len(words) {
		return false
	}
	lengths := r.lengths[:0]
	values := append(element.Resize(r.values, count)[:0], words[0])
	lengthBits, runStart := 0, 0
	for i, set := range r.changes {
		for ; set != 0; set &= set - 1 {
			at := 1 + 64*i + bits.TrailingZeros64(set)
			lengths = wire.AppendCount(lengths, at-runStart-1)
			values = append(values, words[at])
			lengthBits += bits.Len(uint(at-runStart)) - 1
			runStart = at
		}
	}
	r.lengths = wire.AppendCount(lengths, len(words)-runStart-1)
	r.values, r.lengthBits = values, lengthBits
	return true
}

// runsTrial is what a quick coder makes of a block's runs. Its zero value says that there was no trial.
type runsTrial struct {
	count, size int
	lengthBits  int // as in runs
}

// tryRuns gives a block that looks like classes its trial as runs before anything else, since they often win by far.
func (e *encoder[F, W]) tryRuns() runsTrial {
	const flatPercent = 80
	mayBeClasses := e.t != element.Bytes && (!e.t.IsFloat() || e.survey.distinct <= maxCategories)
	if !e.mayTryMethods() || !mayBeClasses || e.survey.flat < flatPercent || len(e.words) < minCopied {
		return runsTrial{}
	}
	return e.measureRuns()
}

func (e *encoder[F, W]) measureRuns() runsTrial {
	if !e.wordRuns.find(e.words) {
		return runsTrial{}
	}
	b := &e.bytePlanes
	b.trial = e.appendRuns(b.trial[:0], Fast)
	return runsTrial{len(e.wordRuns.values), len(b.trial), e.wordRuns.lengthBits}
}

// isSure reports whether the runs repeat so plainly that a field need not be tried. A field pays some bits for each
// change of value, and more where changes are rare.
func (t runsTrial) isSure() bool {
	const leastBitsOfChange = 2
	return 8*t.size < leastBitsOfChange*t.count+t.lengthBits*3/4
}

// appendRunsThoroughly appends the runs that were found, with all the effort that they can afford.
func (e *encoder[F, W]) appendRunsThoroughly(dst []byte, trial runsTrial) []byte {
	// The strongest effort takes about 40 ns a byte. It pays where nearly all runs repeat earlier ones.
	const repetitiveBits = 3
	isAffordable := 2*trial.count*(1+e.t.Size()) < len(e.words)
	if isAffordable && 8*trial.size < repetitiveBits*trial.count {
		return e.appendRuns(dst, Max)
	}
	return e.appendRuns(dst, e.options.Level)
}

// appendRuns appends the runs that were found, with the general coder's effort of that level.
func (e *encoder[F, W]) appendRuns(dst []byte, level Level) []byte {
	r := &e.wordRuns
	dst = append(dst, byRuns)
	dst = wire.AppendCount(dst, len(r.values))
	dst = wire.AppendCount(dst, len(r.lengths))
	dst = bytecoder.Zstd.Append(dst, r.lengths, level.Effort())
	shape := field.Field{Planes: 1, Rows: 1, Cols: len(r.values)}
	return e.bytePlanes.append(dst, r.values, e.t, &shape, Options{Level: level})
}

func (d *decoder[F, W]) decodeRuns(words []W, r *wire.Reader) error {
	runs := &d.runs
	count := r.Count(len(words))
	runs.lengths = element.Resize(runs.lengths, r.Count(len(words)))
	if err := bytecoder.Zstd.Decode(runs.lengths, r); err != nil {
		return err
	}
	if count == 0 || r.Byte() != byBytes {
		r.Fail("the runs have no values")
		return r.Err()
	}
	runs.values = element.Resize(runs.values, count)
	if err := decodeBytes(&d.planes, runs.values, r); err != nil {
		return err
	}
	lengths := wire.NewReader(runs.lengths)
	var piece [256]uint32
	for values := range slices.Chunk(runs.values, len(piece)) {
		lengths.Counts(piece[:len(values)])
		if lengths.Err() != nil {
			return lengths.Err()
		}
		for i, value := range values {
			if uint64(piece[i]) >= uint64(len(words)) {
				return wire.Damaged("the runs are longer than the block")
			}
			length := int(piece[i]) + 1
			fillRun(words, length, value)
			words = words[length:]
		}
	}
	if len(words) > 0 {
		return wire.Damaged("the runs end %d values early", len(words))
	}
	return nil
}

// fillRun sets the first n words, and maybe some more. Most runs are short, and one size for those saves a branch.
func fillRun[W element.Word](words []W, n int, value W) {
	const shortRun = 32 // bytes
	data := element.AsBytes(words)
	size := int(unsafe.Sizeof(value))
	if len(data) < shortRun || n*size > shortRun {
		ints.Fill(words[:n], value)
		return
	}
	pattern := uint64(value) * (^uint64(0) / uint64(^W(0)))
	for i := 0; i < shortRun; i += 8 {
		binary.LittleEndian.PutUint64(data[i:], pattern)
	}
}
